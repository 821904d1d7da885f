//! Reading and writing.

use std::io::Read;
use std::task::Poll;
use std::time::Duration;

use rand::Rng;
use wasmtime::{Caller, Linker};
use wasmtime_wasi::p1::types::Errno;

use super::descriptors::{Open, RIGHT_READ, RIGHT_WRITE, Target};
use super::{Answer, Call, Fault, WASI, answer, define_calls};
use crate::exec::Sink;
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::meter::{BYTE_DRAWN, SYSTEM_CALL};
use crate::exec::sandbox::trap::Stop;
use crate::{interrupt, platform};

/// Linux's `IOV_MAX`.
const MOST_PIECES: u32 = 1024;

type Move = fn(&mut Host, &mut Open, &mut [u8], &mut u64) -> Answer<usize>;

/// Moves each piece of an I/O vector until one falls short. With `offset`, the position stays.
fn transfer(
    call: &mut Call,
    fd: u32,
    (pieces, count): (u32, u32),
    offset: Option<u64>,
    out: u32,
    right: u64,
) -> Answer {
    let open = call.host.descriptors.get(fd)?;
    let mut open = open.lock().unwrap();
    match () {
        () if open.rights & right == 0 => return Err(Errno::Badf.into()),
        () if count > MOST_PIECES || offset > Some(1 << 62) => return Err(Errno::Inval.into()),
        () => {}
    }
    let (saved, mut total) = (open.position, 0);
    open.position = offset.unwrap_or(saved);
    let step: Move = if right == RIGHT_READ { read } else { write };
    for index in 0..count {
        let piece = u64::from_le_bytes(call.memory.get(pieces.saturating_add(8 * index))?);
        let buffer = call.memory.bytes(piece as u32, (piece >> 32) as u32)?;
        if buffer.is_empty() {
            continue;
        }
        let moved = step(call.host, &mut open, buffer, &mut call.cost)?;
        let is_short = moved < buffer.len();
        if right == RIGHT_READ {
            call.memory.wrote(piece as u32, moved);
        }
        total += moved;
        // A second read of a stream could wait although something has arrived.
        if is_short || matches!(open.target, Target::Stream(_)) || total >= 1 << 30 {
            call.host.saw_end_of_input |= fd == 0 && total == 0;
            break;
        }
    }
    if offset.is_some() {
        open.position = saved;
    }
    call.moved(total);
    call.memory.put_u32(out, total)
}

fn read(host: &mut Host, open: &mut Open, buffer: &mut [u8], cost: &mut u64) -> Answer<usize> {
    let count = match &mut open.target {
        Target::File(node) => {
            node.content().bytes().get(open.position as usize..).unwrap_or_default().read(buffer).unwrap_or(0)
        }
        Target::Pipe(pipe) => pipe.state().read(buffer),
        Target::Stream(file) => {
            while !platform::wait_for(&[file], Duration::from_millis(50)) {
                interrupt::check().map_err(|error| Fault::Stop(error.into()))?;
            }
            file.read(buffer).map_err(|_| Errno::Io)?
        }
        Target::Entropy => {
            host.entropy().fill_bytes(buffer);
            *cost += buffer.len() as u64 * BYTE_DRAWN;
            buffer.len()
        }
        Target::Folder(_) => return Err(Errno::Isdir.into()),
        Target::Stdout | Target::Stderr | Target::Null => 0,
    };
    open.position += count as u64;
    Ok(count)
}

fn write(host: &mut Host, open: &mut Open, bytes: &mut [u8], cost: &mut u64) -> Answer<usize> {
    match &open.target {
        Target::Stdout => {
            host.stdout_room = host.stdout_room.checked_sub(bytes.len() as u64).ok_or(Stop::OutputLimit)?;
            host.stdout.write(bytes);
        }
        Target::Stderr => match &host.alias {
            Some(alias) => host.stderr.write(&alias.restore(bytes)),
            None => host.stderr.write(bytes),
        },
        Target::File(node) => {
            let mut content = node.content();
            let size = content.bytes().len() as u64;
            let start = if open.append { size } else { open.position };
            open.position = start + bytes.len() as u64;
            host.files.resize(&mut content, size.max(open.position))?[start as usize..open.position as usize]
                .copy_from_slice(bytes);
            // Writing past the end fills the gap.
            *cost += start.saturating_sub(size);
        }
        _ => {}
    }
    Ok(bytes.len())
}

/// Pauses the guest until its partner has written or ended.
async fn await_partner(host: &mut Host, fd: u32) -> Result<(), Stop> {
    let pipe = match host.descriptors.get(fd).as_deref().map(|open| open.lock().unwrap()).as_deref() {
        Ok(Open { target: Target::Pipe(pipe), .. }) => pipe.clone(),
        _ => return Ok(()),
    };
    std::future::poll_fn(|_| {
        let mut state = pipe.state();
        state.awaited = !state.deadlocked && !state.is_readable();
        match () {
            () if state.deadlocked => Poll::Ready(Err(Stop::Deadlock)),
            () if state.awaited => Poll::Pending,
            () => Poll::Ready(Ok(())),
        }
    })
    .await
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    linker.func_wrap_async(
        WASI,
        "fd_read",
        |mut caller: Caller<'_, Host>, (fd, pieces, count, out): (u32, u32, u32, u32)| {
            Box::new(async move {
                await_partner(caller.data_mut(), fd).await?;
                answer(&mut caller, SYSTEM_CALL, |call| transfer(call, fd, (pieces, count), None, out, RIGHT_READ))
            })
        },
    )?;
    define_calls! { linker, WASI, SYSTEM_CALL;
        fd_write(call, fd: u32, pieces: u32, count: u32, out: u32) { transfer(call, fd, (pieces, count), None, out, RIGHT_WRITE) }
        fd_pread(call, fd: u32, pieces: u32, count: u32, offset: u64, out: u32) {
            transfer(call, fd, (pieces, count), Some(offset), out, RIGHT_READ)
        }
        fd_pwrite(call, fd: u32, pieces: u32, count: u32, offset: u64, out: u32) {
            transfer(call, fd, (pieces, count), Some(offset), out, RIGHT_WRITE)
        }
    }
    Ok(())
}

//! Python: one snapshot of the started interpreter, and each program compiled to bytecode by it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes};

use super::{Built, Failure, once};
use crate::exec::sandbox::{Guest, Layout, Mount, rewrite};
use crate::exec::{Ending, Input, Invocation, Limits};
use crate::program::runtime::{PARALLEL_GUESTS, Runtime};
use crate::program::{Builder, Sources};
use crate::{At, Error, Result};

const LIBRARY: &str = "usr/lib/python3.13";
const PROGRAM: &str = "src";
/// A smaller file compiles faster than the cache is written.
const WORTH_CACHING: usize = 4 << 10;

type Files = BTreeMap<String, Bytes>;

pub(super) fn interpreter(builder: &Builder) -> Result<Guest> {
    once(&builder.tools.python, || {
        let runtime = builder.runtime(Runtime::Python)?;
        let (wasm, archive) = (runtime.join("python.wasm"), runtime.join("library.tar"));
        let module = builder.module(&Runtime::Python.id(), || Ok(fs::read(&wasm).at("read", &wasm)?));
        let mut guest =
            module.and_then(|module| builder.link(&module, Layout::Lowered, 1)).map_err(Failure::into_setup_error)?;
        // SAFETY: the runtime has just been checked, and fuelrun replaces its files but never writes in them.
        let archive =
            File::open(&archive).and_then(|file| unsafe { memmap2::Mmap::map(&file) }).at("read", &archive)?;
        guest.mounts = vec![Mount::new(LIBRARY, move || unpack(Bytes::from_owner(archive)))];
        Ok(guest)
    })
}

fn unpack(archive: Bytes) -> Files {
    let mut reader = tar::Archive::new(std::io::Cursor::new(&archive));
    let entries = reader.entries_with_seek().into_iter().flatten().flatten();
    let files = entries.map(|entry| {
        let start = entry.raw_file_position() as usize;
        (String::from_utf8_lossy(&entry.path_bytes()).into(), archive.slice(start..start + entry.size() as usize))
    });
    files.collect()
}

/// Where the import system looks for a source file's bytecode.
fn bytecode_name(source: &str) -> String {
    let name_start = source.rfind('/').map_or(0, |slash| slash + 1);
    format!("{}__pycache__/{}.cpython-313.pyc", &source[..name_start], source[name_start..].trim_end_matches(".py"))
}

/// The bytecode of each of `names`, which lie in `folder`; empty for one that does not compile.
fn compile(mut compiler: Guest, folder: &str, names: &[&String], time: Duration) -> Built<Vec<Bytes>> {
    compiler.command =
        ["--compile".into()].into_iter().chain(names.iter().map(|name| format!("/{folder}/{name}"))).collect();
    let invocation = Invocation { limits: Limits { time, ..Limits::default() }, ..Invocation::default() };
    let (outcome, output) = compiler.run(&invocation, Input::Bytes(Bytes::new()), Vec::new())?;
    let mut output = Bytes::from(output);
    let mut next = |_| {
        let size = output.get_u32_le();
        output.split_to(size as usize)
    };
    match outcome.ending {
        Ending::Success => Ok((0..names.len()).map(&mut next).collect()),
        Ending::Exit(..) => Err(Failure::Rejected(outcome.stderr)),
        Ending::TimeLimit => Err(Failure::Rejected(format!("{} {time:?}", super::OUT_OF_TIME))),
        other => Err(Failure::Rejected(format!("the compiler stopped: {other}"))),
    }
}

fn with_program(interpreter: &Guest, files: Files) -> Guest {
    let mut guest = interpreter.clone();
    guest.mounts.push(Mount::new(PROGRAM, move || files));
    guest
}

pub(super) fn build(builder: &Builder, sources: &Sources, rate: u64) -> Built<Guest> {
    let mut interpreter = interpreter(builder)?;
    interpreter.rate = rate;
    let main = &sources.units[0];
    let mut files = sources.files.clone();
    // One at a time: what the compiler has seen before shows in its bytecode, and so in fuel.
    for (name, text) in &sources.files {
        let key = (text.len() >= WORTH_CACHING).then(|| {
            blake3::Hasher::new()
                .update(format!("{} {name:?}", Runtime::Python.id()).as_bytes())
                .update(text)
                .finalize()
        });
        let mut code = key.and_then(|key| fs::read(builder.home.cached(&key)?).ok()).map(Bytes::from);
        if code.is_none() {
            let compiler = with_program(&interpreter, [(name.clone(), text.clone())].into());
            code = match compile(compiler, PROGRAM, &[name], builder.compile_time) {
                // A module may never be imported. If it is, the import reports the error.
                Err(Failure::Rejected(_)) if name != main => continue,
                compiled => compiled?.pop(),
            };
            key.zip(code.as_ref()).map(|(key, code)| builder.home.store(&key, code)).transpose()?;
        }
        files.extend(code.map(|code| (if name == main { format!("{name}c") } else { bytecode_name(name) }, code)));
    }
    let mut guest = with_program(&interpreter, files);
    guest.command = vec![format!("/{PROGRAM}/{main}")];
    let own_modules = own_modules(sources);
    if !own_modules.is_empty() {
        guest.environment.push(("FUELRUN_OWN_MODULES".into(), own_modules.join("/")));
    }
    Ok(guest)
}

/// The modules and packages beside the main file, which come before the library's of the same names.
fn own_modules(sources: &Sources) -> Vec<&str> {
    let main = sources.main();
    let folder = &main[..main.rfind('/').map_or(0, |slash| slash + 1)];
    let beside = sources.files.keys().filter(|name| *name != main).filter_map(|name| name.strip_prefix(folder));
    let modules = beside.filter_map(|name| name.strip_suffix("/__init__.py").or(name.strip_suffix(".py")));
    modules.filter(|module| !module.contains('/')).collect()
}

/// The last step of building the runtime in `out`: compiles and packs the standard library, and
/// replaces the linked interpreter by its snapshot.
pub fn finish_runtime(builder: &Builder, out: &Path) -> Result<()> {
    let (library, wasm, archive) = (out.join("library"), out.join("python.wasm"), out.join("library.tar"));
    let mut files = Files::new();
    for name in crate::program::runtime::files_under(&library) {
        files.insert(name.clone(), fs::read(library.join(&name)).at("read", &name)?.into());
    }
    let mount = |files: Files| -> Vec<Arc<Mount>> { vec![Mount::new(LIBRARY, move || files)] };
    let mut compile_library = |unstarted: &Guest| {
        let mut compiler = unstarted.clone();
        compiler.mounts = mount(files.clone());
        let names: Vec<_> = files.keys().collect();
        let compiled = std::thread::scope(|scope| {
            let compile = |names| compile(compiler.clone(), LIBRARY, names, Duration::from_secs(600));
            let batches: Vec<_> = names
                .chunks(names.len().div_ceil(PARALLEL_GUESTS))
                .map(|names| scope.spawn(move || compile(names)))
                .collect();
            batches.into_iter().map(|batch| batch.join().expect("a run does not panic")).collect::<Built<Vec<_>>>()
        });
        let compiled = compiled.map_err(Failure::into_setup_error)?.concat();
        let bytecode: Vec<_> =
            names.iter().map(|name| bytecode_name(name)).zip(compiled).filter(|(_, code)| !code.is_empty()).collect();
        files.extend(bytecode);
        Ok(mount(files.clone()))
    };
    let lowered = rewrite::lower(&fs::read(&wasm).at("read", &wasm)?, rewrite::Role::Interpreter)
        .map_err(|error| Error::Setup(error.to_string()))?;
    let snapshot = rewrite::snapshot(builder.sandbox()?, &lowered, Some(&mut compile_library))?;
    fs::write(&wasm, snapshot).at("write", &wasm)?;

    let mut packed = tar::Builder::new(Vec::new());
    for (name, bytes) in &files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        packed.append_data(&mut header, name, &bytes[..]).at("write", &archive)?;
    }
    packed.into_inner().and_then(|bytes| fs::write(&archive, bytes)).at("write", &archive)?;
    fs::remove_dir_all(&library).at("remove", &library)
}

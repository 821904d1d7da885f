//! The host's side of counting static pages: see `rewrite::static_pages` for the guest's.

use std::ops::Range;

use wasmtime::{AsContextMut, Global, Instance, Memory, Store, Val};

use super::host::Host;
use super::memory::{HEAP_BASE, NULL_GUARD, SMALL_PAGE, STACK_SIZE};
use super::rewrite::counters::{Counter, PAGE_MAP, PRIVATE_MEMORY};

/// A guest's map of the static pages that it has not written to yet.
#[derive(Clone, Copy)]
pub(super) struct PageMap {
    private_memory: Memory,
    pages_left: Global,
    /// What `pages_left` was last set to.
    granted: i64,
}

impl PageMap {
    /// Marks each static page of a lowered module, if its pages are watched, and says which those are.
    pub fn start(store: &mut Store<Host>, instance: Instance) -> Option<(Self, Range<u64>)> {
        let private_memory = instance.get_memory(&mut *store, PRIVATE_MEMORY)?;
        let heap_base = instance.get_global(&mut *store, HEAP_BASE)?.get(&mut *store).i64()? as u64;
        let memory_size = store.data().memory?.data_size(&*store) as u64;
        let end = heap_base.checked_sub(NULL_GUARD)?.min(memory_size);
        let pages = (STACK_SIZE - NULL_GUARD) / SMALL_PAGE..end / SMALL_PAGE;
        private_memory.data_mut(&mut *store).get_mut(Self::entries(&pages))?.fill(1);
        let pages_left = Counter::PagesLeft.find(&mut *store, instance);
        let granted = pages_left.get(&mut *store).i64()?;
        Some((Self { private_memory, pages_left, granted }, pages))
    }

    fn entries(pages: &Range<u64>) -> Range<usize> {
        (PAGE_MAP + pages.start) as usize..(PAGE_MAP + pages.end) as usize
    }

    /// Adds to the account the pages that the guest has counted, and those in the ranges of
    /// addresses that the host has `written` to. Then lets the guest have what is left of its limit.
    pub fn settle(mut store: impl AsContextMut<Data = Host>, written: &[Range<u64>]) -> wasmtime::Result<()> {
        let Some(map) = store.as_context().data().page_map else { return Ok(()) };
        let mut new_pages = (map.granted - map.pages_left.get(&mut store).unwrap_i64()) as u64;
        for addresses in written {
            let pages = addresses.start / SMALL_PAGE..addresses.end.div_ceil(SMALL_PAGE);
            // Only marks are cleared, since writing to the rest of the map would make its pages real.
            for mark in &mut map.private_memory.data_mut(&mut store)[Self::entries(&pages)] {
                if *mark != 0 {
                    *mark = 0;
                    new_pages += 1;
                }
            }
        }
        let mut context = store.as_context_mut();
        let host = context.data_mut();
        host.account.add_static_pages(new_pages);
        let granted = host.account.spare_pages() as i64 + 1;
        host.page_map = Some(Self { granted, ..map });
        map.pages_left.set(&mut store, Val::I64(granted))
    }
}

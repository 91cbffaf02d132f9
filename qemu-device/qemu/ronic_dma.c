/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: access to guest RAM.
 *
 * A short message takes half a dozen mappings and a long one two for each
 * page.  address_space_map() would pay for a lookup and an atomic reference
 * on each, and would bounce what is not RAM.  So keep a window on each range
 * of system RAM instead, much as virtio does for its rings.  The windows
 * change only under the BQL, which the user of a mapping holds throughout.
 */
#include "qemu/osdep.h"
#include "ronic.h"
#include "trace.h"

typedef struct RonicWindow {
    hwaddr start;
    MemoryRegionCache cache;
} RonicWindow;

/* In rising order of address; the large ones come last. */
static RonicWindow *windows;
static int num_windows;

static bool ronic_add_window(Int128 start, Int128 len, const MemoryRegion *mr,
                             hwaddr offset_in_region, void *opaque)
{
    RonicWindow *w;

    if (memory_access_is_direct((MemoryRegion *)mr, true,
                                MEMTXATTRS_UNSPECIFIED)) {
        windows = g_renew(RonicWindow, windows, num_windows + 1);
        w = &windows[num_windows++];
        w->start = int128_get64(start);
        address_space_cache_init(&w->cache, &address_space_memory, w->start,
                                 int128_get64(len), true);
    }
    return false;
}

static void ronic_update_windows(MemoryListener *listener)
{
    RCU_READ_LOCK_GUARD();

    while (num_windows) {
        address_space_cache_destroy(&windows[--num_windows].cache);
    }
    flatview_for_each_range(address_space_to_flatview(&address_space_memory),
                            ronic_add_window, NULL);
}

static MemoryListener ronic_listener = {
    .name = "ronic",
    .commit = ronic_update_windows,
};

static RonicWindow *ronic_window_of(const void *mem)
{
    for (int i = num_windows - 1; i >= 0; i--) {
        RonicWindow *w = &windows[i];

        if ((uintptr_t)mem - (uintptr_t)w->cache.ptr < w->cache.len) {
            return w;
        }
    }
    return NULL;
}

/* Behind an IOMMU, with bus mastering off, or outside RAM. */
static __attribute__((noinline)) void *
ronic_map_translated(RonicState *s, u64 addr, u64 *len, bool write)
{
    MemTxAttrs attrs = { .requester_id = pci_requester_id(&s->parent_obj) };
    hwaddr offset, mapped = *len;
    MemoryRegion *mr;

    mr = address_space_translate(pci_get_address_space(&s->parent_obj), addr,
                                 &offset, &mapped, write, attrs);
    if (memory_access_is_direct(mr, true, attrs)) {
        uint8_t *mem = memory_region_get_ram_ptr(mr) + offset;
        RonicWindow *w = ronic_window_of(mem);

        if (w) {
            *len = MIN(mapped, w->cache.ptr + w->cache.len - mem);
            return mem;
        }
    }
    trace_ronic_dma_fault(ronic_name(s), addr, *len, write);
    return NULL;
}

static void *ronic_map(struct ronic_host *host, u64 addr, u64 *len, bool write)
{
    RonicState *s = ronic_from_host(host);
    FlatView *view;

    /*
     * Address spaces that look alike share one view, so a bus master with no
     * IOMMU above it has the very view that the windows were made from.
     */
    view = address_space_to_flatview(pci_get_address_space(&s->parent_obj));
    for (int i = num_windows - 1; i >= 0; i--) {
        RonicWindow *w = &windows[i];
        hwaddr offset = addr - w->start;

        if (offset < w->cache.len && w->cache.fv == view) {
            *len = MIN(*len, w->cache.len - offset);
            return w->cache.ptr + offset;
        }
    }
    return ronic_map_translated(s, addr, len, write);
}

static void ronic_unmap(struct ronic_host *host, void *mem, u64 len, bool write)
{
    RonicWindow *w = write && len ? ronic_window_of(mem) : NULL;

    /* This marks the pages dirty, and drops any code translated from them. */
    if (w) {
        address_space_cache_invalidate(&w->cache,
                                       (uint8_t *)mem - w->cache.ptr, len);
    }
}

void ronic_dma_init(RonicState *s)
{
    /* The windows belong to the machine, and outlive any one device. */
    if (!ronic_listener.address_space) {
        memory_listener_register(&ronic_listener, &address_space_memory);
    }
    s->host.map = ronic_map;
    s->host.unmap = ronic_unmap;
}

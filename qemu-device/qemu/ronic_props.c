/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: a QOM property for each setting.
 *
 * These are not qdev properties, which would refuse qom-set after realize.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "ronic.h"
#include "trace.h"

/* Frees @err, which may be NULL. */
void ronic_propagate_gerror(Error **errp, GError *err)
{
    if (err) {
        error_setg(errp, "%s", err->message);
        g_error_free(err);
    }
}

static void ronic_get_setting(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    RonicState *s = RONIC(obj);
    g_autofree char *text = NULL;

    text = ronic_setting_format(opaque, s->core ? ronic_nic_settings(s->core)
                                                : &s->settings);
    visit_type_str(v, name, &text, errp);
}

static void ronic_set_setting(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    RonicState *s = RONIC(obj);
    g_autofree char *text = NULL;
    GError *err = NULL;

    if (!visit_type_str(v, name, &text, errp)) {
        return;
    }

    trace_ronic_set(ronic_name(s), name, text);
    if (s->core) {
        ronic_enter();
        ronic_nic_set(s->core, opaque, text, &err);
        ronic_leave();
    } else {
        ronic_setting_parse(opaque, &s->settings, text, &err);
    }
    ronic_propagate_gerror(errp, err);
}

void ronic_props_class_init(ObjectClass *oc)
{
    const struct ronic_setting *row;

    for (row = ronic_setting_table; row->name; row++) {
        g_autofree char *help = g_strdup_printf("%s (%s)", row->help, row->arg);

        object_class_property_add(oc, row->name, "str", ronic_get_setting,
                                  ronic_set_setting, NULL, (void *)row);
        object_class_property_set_description(oc, row->name, help);
    }
}

// A plug-in for QEMU 7.2 that prints, on standard error, how many instructions a program has executed.
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t plugin_id;
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, void *));
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int add, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *);
size_t qemu_plugin_tb_n_insns(void *block);

int qemu_plugin_version = 1;
static uint64_t executed;

static void translated(plugin_id id, void *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, 0, &executed, qemu_plugin_tb_n_insns(block));
}

static void finished(plugin_id id, void *unused) { dprintf(2, "%" PRIu64 "\n", executed); }

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_atexit_cb(id, finished, NULL);
    return 0;
}

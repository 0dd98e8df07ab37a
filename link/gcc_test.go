package link_test

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
)

func (g target) libgcc(t *testing.T) []*obj.File {
	path := strings.TrimSpace(tool(t, g.compiler, append(g.flags, "-print-libgcc-file-name")...))
	return testtool.Must(obj.ReadArchive("libgcc.a", testtool.Must(os.ReadFile(path))(t)))(t)
}

func TestObjectsOfGCC(t *testing.T) {
	for _, c := range []struct {
		target
		main, library string // flags
	}{
		{x86, "-O2 -fno-pie -g", "-O2 -fno-pie -g -ffunction-sections -fdata-sections"},
		{x86, "-O2 -fPIC -fno-plt -g3", "-Os -fPIC -g3"},
		{x86, "-O0 -fPIC -mcmodel=large", "-O0 -fno-pie -mcmodel=large"},
		{thumb, "-O2 -fno-pie -g", "-O2 -fPIC -g -ffunction-sections"},
		{thumb, "-O2 -fPIC", "-O2 -fno-pie -marm"},
		{thumb, "-O2 -fno-pie -marm", "-Os -fpie"},
		{arm64, "-O2 -fno-pie -g", "-O2 -fPIC -g -ffunction-sections"},
		{arm64, "-O2 -fpic", "-O2 -mcmodel=tiny -fPIC"},
		{riscv32, "-O2 -g", "-O2 -g -falign-loops=16 -falign-jumps=8"},
		{riscv32, "-O2 -mcmodel=medany -ffunction-sections", "-O1 -fPIC -march=rv32im -falign-functions=16"},
	} {
		t.Run(c.name+" "+c.main, func(t *testing.T) {
			t.Parallel()
			main := c.compile(t, "testdata/main.c", strings.Fields(c.main+" -fcommon")...)
			library := c.compile(t, "testdata/library.c", strings.Fields(c.library+" -fcommon")...)
			archive := testtool.Must(obj.ReadArchive("library.a", testtool.Must(obj.WriteArchive([]*obj.File{library}))(t)))(t)
			combined := testtool.Must(obj.Write(testtool.Must(link.Combine([]*obj.File{main, library}))(t)))(t)
			libgcc := c.libgcc(t)
			for _, request := range []link.Request{
				{Objects: []*obj.File{main}, Members: slices.Concat(libgcc, archive)},
				{Objects: []*obj.File{testtool.Must(obj.Read("all.o", combined))(t)}, Members: libgcc},
			} {
				request.Image = c.Image()
				executable := testtool.Must(link.Link(request))(t)
				wantRun(t, c.target, executable, "linked\n", 0)
				checkWithReadelf(t, executable)
				address := symbolsOf(t, executable)["dispatch"].Value &^ 1
				if address%64 != 0 {
					t.Errorf("dispatch is at %#x", address)
				}
				place := tool(t, "llvm-addr2line", "-e", save(t, "program", executable), fmt.Sprintf("%#x", address))
				if strings.Contains(c.library, "-g") && !strings.Contains(place, "library.c:15") && !strings.Contains(place, "library.c:16") {
					t.Errorf("dispatch is at %s", place)
				}
			}
			linked := save(t, "linked", nil)
			tool(t, c.compiler, append(c.flags, "-nostdlib", "-static", "-Wl,--no-relax", "-o", linked, save(t, "all.o", combined), "-lgcc")...)
			wantRun(t, c.target, testtool.Must(os.ReadFile(linked))(t), "linked\n", 0)
		})
	}
}

// Each program adds up to 7 on its way across a gap and back.
func TestFarBranches(t *testing.T) {
	for _, c := range []struct {
		target
		gap       uint64
		near, far string
	}{
		{
			thumb, 40 << 20,
			`.syntax unified; .thumb; .global _start, back; .weak absent; .type _start, %function; .type back, %function
			_start: movs r0, #0; nop; bl absent; bl far_thumb; bl far_arm; cmp r0, #3; beq.w far_jump; udf #0
			back: movs r7, #1; svc #0`,
			`.syntax unified; .global far_thumb, far_arm, far_jump
			.type far_thumb, %function; .type far_arm, %function; .type far_jump, %function; .type last, %function
			.thumb; far_thumb: adds r0, #1; bx lr
			far_jump: adds r0, #4; b.w last
			.arm; .balign 4; far_arm: add r0, #2; bx lr
			last: b back`,
		},
		{
			arm64, 130 << 20,
			".global _start, back; .weak absent; _start: mov x0, #0; bl absent; bl far; b far_jump; back: mov x8, #93; svc #0",
			".global far, far_jump; far: add x0, x0, #3; ret; far_jump: add x0, x0, #4; b back",
		},
		{
			riscv32, 3 << 20,
			".global _start, back; _start: li a0, 0; call far; jal far_jal; tail far_jump; back: li a7, 93; ecall",
			".global far, far_jal, far_jump; far: addi a0, a0, 2; ret; far_jal: addi a0, a0, 1; ret; far_jump: addi a0, a0, 4; tail back",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			near, far := c.compile(t, save(t, "near.s", []byte(c.near+"\n"))), c.compile(t, save(t, "far.s", []byte(c.far+"\n")))
			wantRun(t, c.target, testtool.Must(c.link(near, far))(t), "", 7)
			wantRun(t, c.target, testtool.Must(c.link(near, c.gapOf(c.gap), far))(t), "", 7)
		})
	}
}

func (g target) gapOf(size uint64) *obj.File {
	const retain = 0x200000
	return &obj.File{Name: "gap.o", Class: g.class, Machine: g.machine, Sections: []obj.Section{
		{Name: ".text", Type: elf.SHT_NOBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR | retain, Size: size},
	}}
}

func TestBranchWithoutVeneer(t *testing.T) {
	near := riscv32.compile(t, save(t, "near.s", []byte(".global _start; _start: .reloc ., R_RISCV_BRANCH, far; .word 0x63\n")))
	far := riscv32.compile(t, save(t, "far.s", []byte(".global far; far: ret\n")))
	testtool.Must(riscv32.link(near, riscv32.gapOf(1<<12-6), far))(t)
	_, err := riscv32.link(near, riscv32.gapOf(1<<12-4), far)
	wantError(t, err, "relocation R_RISCV_BRANCH against `far` at .text+0x0 is out of range: 4096 is outside")
}

// A damaged object gives an error or a program, never a crash.
func TestDamagedObjects(t *testing.T) {
	for _, g := range []target{x86, thumb, arm64, riscv32} {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			flags := []string{"-O2", "-g1", "-fPIC", "-fcommon"}
			whole := testtool.Must(link.Combine([]*obj.File{g.compile(t, "testdata/main.c", flags...), g.compile(t, "testdata/library.c", flags...)}))(t)
			for i := range whole.Symbols {
				if s := &whole.Symbols[i]; s.Section == obj.Undefined {
					s.Binding = elf.STB_WEAK
				}
			}
			original, random, linked := testtool.Must(obj.Write(whole))(t), rand.New(rand.NewPCG(1, 2)), 0
			for range 3000 {
				damaged := slices.Clone(original)
				for range 1 + random.IntN(4) {
					damaged[random.IntN(len(damaged))] = []byte{0, 1, 2, 0xFF, byte(random.Uint32())}[random.IntN(5)]
				}
				f, err := obj.Read("damaged.o", damaged)
				if err != nil || slices.ContainsFunc(f.Sections, func(s obj.Section) bool { return s.Len()|s.Alignment > 1<<20 }) ||
					slices.ContainsFunc(f.Symbols, func(s obj.Symbol) bool { return s.Value > 1<<20 }) {
					continue // a large section is no damage, only slow
				}
				if _, err := g.link(f); err == nil {
					linked++
				}
				if combined, err := link.Combine([]*obj.File{f}); err == nil {
					_, _ = obj.Write(combined)
				}
			}
			if linked == 0 {
				t.Error("no damage got as far as relocation")
			}
		})
	}
}

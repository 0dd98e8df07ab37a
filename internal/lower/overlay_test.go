package lower_test

import "testing"

func TestLocalsShareSlotsOnlyWhenNeverInUseTogether(t *testing.T) {
	const first, second = "let a: int[64] := fill(n)\n", "let b: int[64] := fill(n)\n"
	for _, c := range []struct {
		body  string
		slots int
	}{
		{"if n > 0 {\n" + first + "n = Peek(ref a)\n} else {\n" + second + "n = Peek(ref b)\n}", 1},
		{"while n > 0 {\nif n > 1 {\n" + first + "n = Peek(ref a)\n}\n" + second + "n = Peek(ref b)\n}", 1},
		{first + "n = a[n]\n" + second + "n = b[n]", 1},
		{first + second + "n = b[n]\nn = a[n]", 2},
		{first + "while n > 0 {\nn = a[n]\n" + second + "n = b[n]\n}", 2},
		{first + "let view := ref a\n" + second + "n = b[n]\nn = Peek(view)", 2},
		{first + "let view := ref a\nfor {\n" + second + "n = b[n] + Peek(view)\nif n == 0 { break }\n}", 2},
	} {
		m := lowered(t, "linux-amd64", "fn Peek(items: ref int[64]) int { return items[1] }\nfn Work(n: int) int {\n"+
			c.body+"\nreturn n\n}\nfn main() int { return Work(1) }")
		if slots := definition(t, m, "main.Work").Func.Slots; len(slots) != c.slots {
			t.Errorf("%s\nhas the slots %v, want %d", c.body, slots, c.slots)
		}
	}
}

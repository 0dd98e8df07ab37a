package codegen

import (
	"regexp"
	"strings"
	"testing"
)

func TestALoopTakesOneJumpARound(t *testing.T) {
	const start = "func f(p ptr, n WORD) WORD exported {\njump loop\nloop:\ni = phi WORD [entry: n, loop: j]\n"
	const end = "\nbranch again, loop, exit\nexit:\nreturn j }"
	jumpBack := regexp.MustCompile(`(?s)\.L\d+:.*\t(?:jmp|b|j) \.L(\d+)\n`)
	forEachMachine(t, func(t *testing.T, m machine) {
		for _, body := range []string{
			"j = add i, -1; q = ptr_add p, i; store q, 1:i8; again = ne j, 0",
			"j = add i, 1; c = less_u j, 99; check c reason 1; q = ptr_add p, i; x = load i8 q+1; again = ne x, 0",
			"j = mul i, n; again = less_u i, j",
		} {
			var listing strings.Builder
			m.compile(t, m.parse(t, start+body+end, "").Module(t), "all", Options{Listing: &listing})
			code, _, _ := strings.Cut(listing.String(), "\n\n")
			if jump := jumpBack.FindStringSubmatch(code); jump != nil && strings.Contains(jump[0], ".L"+jump[1]+":") {
				t.Errorf("%s\ngoes round by a jump of its own:\n%s", body, code)
			}
		}
	})
}

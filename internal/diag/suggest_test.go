package diag

import "testing"

func TestSuggest(t *testing.T) {
	candidates := []string{"Println", "Print", "count", "mount", "a", "Len"}
	for name, want := range map[string]string{
		"Pritnln": "Println", "println": "Println", "Prnt": "Print", "fount": "count",
		"len": "Len", "A": "a", "b": "", "unrelated": "", "": "",
	} {
		if got, found := Suggest(name, candidates); got != want || found != (want != "") {
			t.Errorf("Suggest(%q) = %q, %v; want %q", name, got, found, want)
		}
	}
}

package profile

import "testing"

// FuzzRead requires an error with a line, or a profile that can be shown in both forms.
func FuzzRead(f *testing.F) {
	f.Add("secc-profile 1\ncall \"main.f\" \"a.sec\" 1 2 3\nloop \"main.f\" \"a.sec\" 4 5 6\nend\nopcode ADD 1 2\n")
	f.Add("hello\nsecc-profile 1\npeak 64\nheap \"main.f\" \"a.sec\" 1 2 3 2 96 32 64\nend\n")
	f.Fuzz(func(t *testing.T, text string) {
		profile, fault := Read(text)
		if fault != nil {
			if fault.Line < 1 || fault.Message == "" {
				t.Errorf("the error is %+v", *fault)
			}
			return
		}
		profile.Text()
		if _, err := profile.Pprof(); err != nil {
			t.Error(err)
		}
	})
}

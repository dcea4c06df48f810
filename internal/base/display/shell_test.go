package display

import "testing"

func TestAWordForWindowsCanBePastedIntoEitherShell(t *testing.T) {
	for word, want := range map[string]string{
		`C:\Games\Driftlands`: `C:\Games\Driftlands`,
		`C:\Users\Zoë O'Neil`: `"C:\Users\Zoë O'Neil"`,
		`E:\My backups\`:      `"E:\My backups\\"`,
		`\\nas\games$\100%`:   `"\\nas\games$\100%"`,
		`@Ada`:                `"@Ada"`,
		`Ada & Eve`:           `"Ada & Eve"`,
		`Ada" & exit`:         `"Ada? & exit"`,
		`Ada”; exit`:          `"Ada?; exit"`,
		`$(exit)`:             `"?exit)"`,
		`$$(exit)`:            `"?exit)"`,
		`a%PATH%`:             `"a?"`,
		``:                    `""`,
	} {
		if got := windowsWord(word); got != want {
			t.Errorf("%s is quoted as %s, want %s", word, got, want)
		}
	}
}

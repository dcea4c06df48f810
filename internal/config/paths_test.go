//go:build unix

package config

import "testing"

func TestAPathThatWasNotMeantAsALocalOneIsRefused(t *testing.T) {
	for _, path := range []string{
		"backup@nas:/srv/worlds", "nas:worlds", "nas2:", "192.168.1.9:/srv", "[::1]:/srv", "s3://bucket/worlds",
		`D:\backups`, "D:backup", `\\nas\worlds`, "~/backups", "~bob", "$HOME/backups", `%APPDATA%\Driftlands`,
		"-", `"/srv/worlds"`, " /srv/worlds",
	} {
		if CheckLocalPath(path) == nil {
			t.Errorf("%s is accepted", path)
		}
	}
	for _, path := range []string{
		"backup-2026-12-25T18:00:00+01:00", "./nas:worlds", "/mnt/nas:worlds", "ada@home/worlds", "100% worlds~",
	} {
		if err := CheckLocalPath(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

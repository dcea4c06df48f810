package persist

import (
	"errors"
	"fmt"
	"strconv"
)

// ErrVersion marks a save of another format or config version.
var ErrVersion = errors.New("the save is of another version")

// Versions returns the save's format and config version, or 0 for one that it does not state.
func (id Identity) Versions() (format, config int64) {
	format, _ = strconv.ParseInt(id.formatVersion, 10, 64)
	config, _ = strconv.ParseInt(id.configVersion, 10, 64)
	return format, config
}

// checkVersions comes before any other check, so that a newer save is never taken for a damaged one.
// With migrate, an older config version passes.
func (d *Document) checkVersions(configVersion int64, migrate bool) error {
	for _, v := range []struct {
		key, stated string
		wanted      int64
	}{
		{"saveFormatVersion", d.formatVersion, FormatVersion},
		{"configVersion", d.configVersion, configVersion},
	} {
		if v.stated == "" {
			continue // that is damage, which decoding reports
		}
		version, _ := strconv.ParseFloat(v.stated, 64) // infinite, if it is too large
		isOlder := version < float64(v.wanted)
		if version == float64(v.wanted) || isOlder && migrate && v.key == "configVersion" {
			continue
		}
		advice := "run the newer driftlandsd, or content, that wrote it"
		if isOlder && migrate {
			advice = "this server cannot migrate that format"
		} else if isOlder {
			advice = "`driftlandsd world migrate` brings it up to date"
		}
		return fmt.Errorf("%w: %s has %s %.20s and this server has %d; %s. Nothing was changed",
			ErrVersion, d.Path, v.key, v.stated, v.wanted, advice)
	}
	return nil
}

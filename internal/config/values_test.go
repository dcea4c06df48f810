package config

import (
	"regexp"
	"strings"
	"testing"
)

func TestARefusedAddressShowsAnIPv6ExampleThatIsAccepted(t *testing.T) {
	for name, check := range map[string]func(string) error{
		"address":    func(text string) error { return Address(text).Check() },
		"network":    func(text string) error { return Network(text).Check() },
		"public URL": func(text string) error { return PublicURL(text).Check() },
	} {
		refusal := check("::1:77800").Error()
		hasIPv6 := false
		for _, example := range regexp.MustCompile(`"([^"]+)"`).FindAllStringSubmatch(refusal, -1) {
			hasIPv6 = hasIPv6 || strings.Contains(example[1], "::")
			if err := check(example[1]); err != nil {
				t.Errorf("%s: the example %s is refused", name, example[0])
			}
		}
		if !hasIPv6 {
			t.Errorf("%s: no IPv6 example in: %s", name, refusal)
		}
	}
}

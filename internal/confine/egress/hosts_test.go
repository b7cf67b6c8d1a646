package egress

import "testing"

func TestOnlyTheListedHostsAreAllowed(t *testing.T) {
	hosts := Hosts{"example.com", "*.npmjs.org", "db.test:5432", "[2001:db8::1]:443"}
	for address, want := range map[string]bool{
		"example.com:443": true, "EXAMPLE.com.:80": true, "a.b.npmjs.org:443": true, "db.test:5432": true, "[2001:db8::1]:443": true,
		"a.example.com:443": false, "example.com.evil.test:443": false, "npmjs.org:443": false, "evilnpmjs.org:443": false, "db.test:22": false,
		"localhost:80": false, ":80": false,
	} {
		if hosts.allows(address) != want {
			t.Errorf("%s is allowed: %t", address, !want)
		}
	}
}

func TestAnEntryIsAHostAndNothingMore(t *testing.T) {
	for entry, want := range map[string]bool{
		"example.com": true, "*.example.com:8443": true, "10.0.0.1": true, "localhost:5432": true,
		"": false, "*": false, ".example.com": false, "https://example.com": false, "example.com/path": false, "example.com:http": false, "localhost": false, "10.0.0.0/8": false,
	} {
		if err := Validate(entry); (err == nil) != want {
			t.Errorf("%q: %v", entry, err)
		}
	}
}

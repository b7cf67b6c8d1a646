package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestATargetsSecretsAreFoundAgainButNotOnAnotherHost(t *testing.T) {
	const file = "[[notify]]\nkind = 'ntfy'\nurl = 'https://a.test/hush'\ntoken_env = 'T'\n"
	target := sources{user: file}.load(t).Settings.Notify.Targets[0]
	equal(t, strings.Contains(fmt.Sprint(target), "hush"), false)
	env := map[string]string{"T": "word"}
	address, err := FindAddress(target, 0, env)
	equal(t, err, nil)
	equal(t, address, Address{URL: "https://a.test/hush", Token: "word"})

	_, err = FindAddress(target, 0, nil)
	fails(t, err, "T is not set")
	equal(t, os.WriteFile(target.File, []byte(strings.Replace(file, "a.test", "b.test", 1)), 0o600), nil)
	_, err = FindAddress(target, 0, env)
	fails(t, err, "no longer has this target")
}

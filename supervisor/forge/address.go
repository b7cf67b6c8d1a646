package forge

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// Repository is one on a forge. Its Path is usually owner/name.
type Repository struct{ Host, Path string }

func (r Repository) String() string { return r.Host + "/" + r.Path }

// URL is its page.
func (r Repository) URL() string { return "https://" + r.String() }

// Owner is the first part of its path.
func (r Repository) Owner() string {
	owner, _, _ := strings.Cut(r.Path, "/")
	return owner
}

// Is ignores case, as forges do.
func (r Repository) Is(other Repository) bool { return strings.EqualFold(r.String(), other.String()) }

// Item is an issue or a pull request.
type Item struct {
	Repository
	Number int
}

var (
	itemURL = match.Regexp(`^https?://(?:www\.)?([\w.-]+)/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})(?:[/?#].*)?$`)
	// A drive's single letter is no host.
	scpLike = match.Regexp(`^(?:[^@/]+@)?([\w.-]{2,}):(.+)$`)
)

// ParseItem reads an address, or a number, which leaves the repository zero.
func ParseItem(text string) (Item, error) {
	var item Item
	number := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if found := itemURL().FindStringSubmatch(number); found != nil {
		item.Repository, number = Repository{Host: strings.ToLower(found[1]), Path: found[2]}, found[3]
	}
	if n, err := strconv.ParseInt(number, 10, 32); err == nil && n > 0 {
		item.Number = int(n)
		return item, nil
	}
	return Item{}, fmt.Errorf("%q is neither a number nor an address like https://github.com/OWNER/NAME/issues/12", text)
}

// ParseRemote reads the URL of a git remote. It is zero for a path. Over SSH, the host may be an alias.
func ParseRemote(remote string) (r Repository, overSSH bool) {
	if parsed, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		if r, overSSH = (Repository{Host: parsed.Host, Path: parsed.Path}), strings.Contains(parsed.Scheme, "ssh"); overSSH {
			r.Host = parsed.Hostname()
		}
	} else if found := scpLike().FindStringSubmatch(remote); found != nil {
		r, overSSH = Repository{Host: found[1], Path: found[2]}, true
	}
	if r.Path = strings.TrimSuffix(strings.Trim(r.Path, "/"), ".git"); r.Host == "" {
		return Repository{}, false
	}
	return r, overSSH
}

// otherForges pairs a word in a host's name with the path of the page that opens a pull request there.
var otherForges = [][2]string{
	{"gitlab", "/-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={into}"},
	{"bitbucket", "/pull-requests/new?source={branch}&dest={into}"},
	{"codeberg", "/compare/{into}...{branch}"}, {"gitea", "/compare/{into}...{branch}"}, {"forgejo", "/compare/{into}...{branch}"},
}

// Link is where a person opens a pull request on a forge that is not GitHub. If its kind is not known, that is the repository's page.
func Link(r Repository, branch, into string) (link string, known bool) {
	for _, forge := range otherForges {
		if strings.Contains(r.Host, forge[0]) {
			escape := func(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "%2F", "/") }
			return r.URL() + strings.NewReplacer("{branch}", escape(branch), "{into}", escape(cmp.Or(into, "main"))).Replace(forge[1]), true
		}
	}
	return r.URL(), false
}

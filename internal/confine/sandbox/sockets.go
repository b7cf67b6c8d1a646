package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

// databaseSockets is where local databases listen. Some use the temporary directory instead, by a name that numberedDatabaseSocket matches.
var (
	databaseSockets        = strings.Fields(`/run/postgresql /run/mysqld /run/mariadb /run/redis /run/valkey /run/mongodb /run/memcached /var/lib/mysql/mysql.sock`)
	numberedDatabaseSocket = match.Regexp(`/(\.s\.PGSQL\.\d+|(mysql|mongodb|redis)[\w-]*\.sock)$`)
)

// accountSockets look up users and take log lines.
var accountSockets = strings.Fields(`/run/systemd/userdb /var/lib/sss/pipes /run/systemd/journal /dev/log`)

// onlineSockets reach the network for whoever asks.
var onlineSockets = strings.Fields(`/run/systemd/resolve /run/nscd /run/avahi-daemon /nix/var/nix/daemon-socket`)

// socketsInEnv lists those that the process's own variables name. It gets such a variable only if the user passes it, or asks for screenshots.
func socketsInEnv(env map[string]string) (found []string) {
	for name, value := range env {
		path, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(value, "unix://"), "unix:path="), ",")
		if info, err := os.Stat(path); filepath.IsAbs(path) && err == nil && (info.Mode().Type() == fs.ModeSocket || name == "PGHOST") {
			found = append(found, path)
		}
	}
	if display, isLocal := strings.CutPrefix(env["DISPLAY"], ":"); isLocal {
		number, _, _ := strings.Cut(display, ".")
		found = append(found, "/tmp/.X11-unix/X"+number)
	}
	if env["WAYLAND_DISPLAY"] != "" {
		found = append(found, below(env["XDG_RUNTIME_DIR"], env["WAYLAND_DISPLAY"]))
	}
	return found
}

func (p *planner) openSockets() {
	if p.Unrestricted {
		return
	}
	open := slices.Concat(socketsInEnv(p.Env), accountSockets)
	if p.User.Network == nil {
		open = append(open, onlineSockets...)
	}
	listening := Listening()
	open = append(open, databaseSockets...)
	for _, path := range listening {
		if numberedDatabaseSocket().MatchString(path) && slices.Contains(systemTemp, filepath.Dir(path)) {
			open = append(open, path)
		}
	}
	for _, path := range append(open, p.User.Sockets...) {
		if s := placeOf(path, socket); !s.missing && p.mayOpen(s.resolvedPath) {
			// One that has a use already keeps it.
			if was, has := p.places[s.path]; has && !was.use.isEmptied() {
				was.connects, was.byUser = true, false
				s = was
			}
			p.places.put(s)
		}
	}
	p.places.put(placeOf(p.Hook, socket))
	for _, path := range listening {
		s := placeOf(path, closed)
		switch in := p.places.at(s.path); {
		case within(s.path, p.workspace) && in.use == scratch:
			// No socket can be reached through a layer.
			s.use = socket
			p.places.put(s)
		case in.use == socket, in.connects && !in.byUser:
		case in.byUser && isNewer(path, processStart):
			// A service of the run's may listen wherever it can write.
		case in.byUser && !p.View:
			p.theirSockets = append(p.theirSockets, s.path)
		// An older Landlock closes none, and no Landlock closes one in a mount below a place that is open.
		case p.View && (in.use == readOnly || in.use == writable || (in.use == system && p.rules.ABI < abiSockets)):
			p.places.put(s)
		}
	}
}

var processStart = time.Now()

func isNewer(path string, than time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(than)
}

// Listening lists the Unix sockets that have a path on this machine.
func Listening() (found []string) {
	table, _ := os.ReadFile("/proc/net/unix") // Without it there are none to be found.
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); named {
			found = append(found, "/"+path)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Mode().Type() != fs.ModeSocket
	})
}

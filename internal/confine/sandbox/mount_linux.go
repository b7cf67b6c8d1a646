package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// mounter makes a view. It opens every source before the first mount, as later ones may lie under it.
type mounter struct {
	*view
	// dir and stage are paths by descriptor, which stay good when the state is covered.
	dir, stage string
	sources    []*os.File
}

func byDescriptor(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

func openPath(path string) (*os.File, error) {
	fd, err := openPlain(unix.AT_FDCWD, path, unix.O_PATH)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// enter needs a mount namespace of the process's own.
func (v *view) enter() error {
	cwd, err := unix.Getwd()
	if err != nil {
		return err
	}
	if os.Getppid() > 0 && sameMounts(os.Getppid()) {
		return errors.New("the launcher has no mount namespace of its own")
	}
	// What the system mounts later still arrives, and nothing from here leaves.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("detach the mounts: %w", err)
	}
	dir, err := openPath(string(v.Dir))
	if err != nil {
		return err
	}
	defer dir.Close()
	m := mounter{view: v, dir: byDescriptor(dir), stage: byDescriptor(dir) + "/" + stageDir}
	if err := m.prepare(); err != nil {
		return err
	}
	for i, each := range v.Mounts {
		// What was to be read may have been deleted since it was opened.
		if err := m.mount(i, each); err != nil && (!errors.Is(err, fs.ErrNotExist) || (each.Kind != asLayers && each.Kind != asReadOnly)) {
			return fmt.Errorf("mount %s: %w", each.Path, err)
		}
	}
	for _, each := range v.Mounts {
		if each.Kind == asEmpty {
			if err := setAttributes(unix.AT_FDCWD, string(each.Path), 0, unix.MOUNT_ATTR_RDONLY); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("close %s: %w", each.Path, err)
			}
		}
	}
	runtime.KeepAlive(m.sources)
	return unix.Chdir(cwd)
}

func sameMounts(pid int) bool {
	own, _ := os.Readlink("/proc/self/ns/mnt")
	other, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", pid))
	return err == nil && own == other
}

func (m *mounter) prepare() error {
	for _, name := range m.Clear {
		if err := os.RemoveAll(filepath.Join(m.dir, string(name))); err != nil {
			return err
		}
	}
	if err := unix.Mount("tmpfs", m.stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700"); err != nil {
		return fmt.Errorf("mount a tmpfs: %w", err)
	}
	m.sources = make([]*os.File, len(m.Mounts))
	for i, each := range m.Mounts {
		if each.Kind == asLink {
			continue
		}
		// What is missing, out of reach or newly a link is not shown.
		source, err := openPath(string(each.Source))
		if isOutOfResources(err) {
			return err
		}
		m.sources[i] = source
	}
	return nil
}

func (m *mounter) isDir(i int) bool { return m.sources[i] != nil && isDir(byDescriptor(m.sources[i])) }

// makeWay makes in root what a mount needs there: a directory or a file to cover, or the link or the copy itself.
func (m *mounter) makeWay(root string, i int) error {
	each := m.Mounts[i]
	name := strings.TrimPrefix(strings.TrimPrefix(string(each.Path), string(each.In)), "/")
	switch {
	case each.Kind == asLink:
		return ensure(root, name, fs.ModeSymlink, []byte(each.Source))
	case m.sources[i] == nil:
		return nil
	case m.isDir(i):
		return ensure(root, name, fs.ModeDir, nil)
	case each.Kind == asSettings:
		return ensure(root, name, 0, m.settings(i))
	}
	return ensure(root, name, 0, nil)
}

func (m *mounter) settings(i int) []byte {
	return withoutTokens(string(m.Mounts[i].Source), inspect.ReadStart(byDescriptor(m.sources[i]), true, maxSettings))
}

func (m *mounter) inHome(each mount) bool {
	return slices.ContainsFunc(m.Mounts, func(outer mount) bool { return outer.Kind == asHome && outer.Path == each.In })
}

func (m *mounter) mount(i int, each mount) error {
	switch {
	case each.Kind == asSettings && m.inHome(each):
		return nil // The home's lowest layer has it, so that tools can replace it.
	case each.In != "":
		if err := m.makeWay(string(each.In), i); err != nil {
			return err
		}
	}
	if m.sources[i] == nil {
		return nil
	}
	target, err := openPath(string(each.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // A layer has deleted it.
	} else if err != nil {
		return err
	}
	defer target.Close()
	source, note := byDescriptor(m.sources[i]), filepath.Join(m.stage, strconv.Itoa(i))
	switch each.Kind {
	case asHome:
		return m.mountHome(each, note, target)
	case asLayers:
		// No layer can go over a file, nor over a directory that has other mounts in it.
		if m.isDir(i) && m.overlay(each, source, target) == nil {
			return nil
		}
	case asEmpty:
		if m.isDir(i) {
			return unix.Mount("tmpfs", byDescriptor(target), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700")
		}
		return bind(os.DevNull, target, unix.MOUNT_ATTR_NODEV) // Not even root can open that.
	case asSettings:
		if err := os.WriteFile(note, m.settings(i), 0o600); err != nil {
			return err
		}
		source = note
	case asWritable:
		return bind(source, target, 0)
	case asReadOnly, asLink:
	}
	return bind(source, target, unix.MOUNT_ATTR_RDONLY)
}

// mountHome puts the ways to the inner mounts in a lowest layer, so that the others hold only what processes wrote.
func (m *mounter) mountHome(home mount, lowest string, target *os.File) error {
	if err := os.Mkdir(lowest, 0o700); err != nil {
		return err
	}
	for i, inner := range m.Mounts {
		if inner.In == home.Path {
			if err := m.makeWay(lowest, i); err != nil {
				return err
			}
		}
	}
	return m.overlay(home, lowest, target)
}

func (m *mounter) overlay(each mount, lower string, target *os.File) error {
	last := len(each.Layers) - 1
	for _, layer := range each.Layers[:last] {
		if upper := filepath.Join(m.dir, string(layer), upperDir); paths.Exists(upper) {
			lower = upper + ":" + lower
		}
	}
	own := filepath.Join(m.dir, string(each.Layers[last]))
	upper, work := filepath.Join(own, upperDir), filepath.Join(own, workDir)
	// An earlier volatile mount has left a mark there.
	if err := cmp.Or(os.MkdirAll(upper, 0o700), os.MkdirAll(work, 0o700), os.RemoveAll(filepath.Join(work, "work", "incompat"))); err != nil {
		return err
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,index=off", lower, upper, work)
	if !m.Durable {
		options += ",volatile" // Or each exit would flush the whole disk.
	}
	return unix.Mount("overlay", byDescriptor(target), "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
}

// bind shows source, with the mounts inside it, at target.
func bind(source string, target *os.File, attributes uint64) error {
	tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	if attributes != 0 {
		if err := setAttributes(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, attributes); err != nil {
			return err
		}
	}
	return unix.MoveMount(tree, "", int(target.Fd()), "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func setAttributes(dir int, path string, flags uint, attributes uint64) error {
	return unix.MountSetattr(dir, path, flags, &unix.MountAttr{Attr_set: attributes})
}

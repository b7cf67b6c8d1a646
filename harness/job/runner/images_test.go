package runner

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

func TestOnlyRasterImagesAreKeptAndOnlySoMany(t *testing.T) {
	encode := func(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }
	const png = "\x89PNG\r\n\x1a\npixels"
	stored := map[string]string{}
	a := imageStore{store: func(name string, data []byte) error {
		stored[name] = string(data)
		return nil
	}}
	step := episode.Step{Attached: []string{encode(png), encode("<svg onload='x'/>"), encode(png)[:12] + clip.LeftOut(9), encode("GIF89a")}}
	must(a.keep(&step))
	if !slices.Equal(step.Images, []string{"1.png", "2.gif"}) || stored["1.png"] != png || strings.Count(step.Text, "not kept") != 2 {
		t.Errorf("got %+v, and stored %q", step, stored)
	}

	for name, full := range map[string]imageStore{"count": {store: a.store, count: maxImages - 1}, "size": {store: a.store, size: maxImageBytes - len(png)}} {
		step = episode.Step{Attached: []string{encode(png), encode(png)}}
		if must(full.keep(&step)); len(step.Images) != 1 || !strings.Contains(step.Text, "too many") {
			t.Errorf("at the limit on %s: got %+v", name, step)
		}
	}
}

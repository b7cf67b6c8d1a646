package runner

import (
	"encoding/base64"
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/runtree"
)

const (
	maxImages     = 100
	maxImageBytes = 32 << 20
)

// imageStore keeps the images of one episode's tool results, up to a cap.
type imageStore struct {
	store       func(name string, data []byte) error
	count, size int
}

// keep stores a step's attachments and names them in it. The step's text says why any was not kept.
func (a *imageStore) keep(step *episode.Step) error {
	if a.store == nil {
		return nil
	}
	for _, encoded := range step.Attached {
		// One that was shrunk on its way here has a mark in it, which is not base64.
		data, err := base64.StdEncoding.DecodeString(encoded)
		extension := runtree.ImageExtension(data)
		switch {
		case err != nil:
			step.Text += "\n[an image was not kept: it is over 1.5 MB, or damaged]"
		case extension == "":
			step.Text += "\n[an image was not kept: it is not PNG, JPEG, GIF or WebP]"
		case a.count == maxImages || a.size+len(data) > maxImageBytes:
			step.Text += "\n[an image was not kept: this episode has too many]"
		default:
			a.count, a.size = a.count+1, a.size+len(data)
			name := fmt.Sprint(a.count, extension)
			if err := a.store(name, data); err != nil {
				return err
			}
			step.Images = append(step.Images, name)
		}
	}
	return nil
}

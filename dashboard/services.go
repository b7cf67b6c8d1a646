package dashboard

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/runtree"
)

func describeServices(seen runtree.Observation) []serviceJSON {
	var described []serviceJSON
	for _, declared := range seen.Settings.Services {
		service := serviceJSON{Name: declared.Name, Command: declared.Command, Ready: declared.Ready}
		for _, status := range seen.Services.Statuses {
			if status.Name == declared.Name {
				service.Problem = status.Problem
			}
		}
		described = append(described, service)
	}
	return described
}

func getServiceLog(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	file, err := c.run.ReadServiceLog(chi.URLParam(r, "name"))
	if err != nil {
		return notFound(err, c.run, "log of a service %q", chi.URLParam(r, "name"))
	}
	return sendOpenFile(w, r, file)
}

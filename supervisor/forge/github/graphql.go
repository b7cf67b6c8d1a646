package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/vigil/vigil/supervisor/forge"
)

// variables are those of every query. One that a query does not declare is ignored.
type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	ID     string `json:"id,omitempty"`
	// The cursors.
	Comments string `json:"comments,omitempty"`
	Reviews  string `json:"reviews,omitempty"`
	Threads  string `json:"threads,omitempty"`
}

func variablesOf(item forge.Item) variables {
	owner, name, _ := strings.Cut(item.Path, "/")
	return variables{Owner: owner, Name: name, Number: item.Number}
}

// query takes no partial answer: any error fails it.
func query[Data any](ctx context.Context, c *Client, item forge.Item, document string, v variables) (Data, error) {
	r, err := c.call(ctx, item.Host, http.MethodPost, "graphql", struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{document, v})
	var answer struct {
		Data   Data
		Errors []struct{ Type string }
	}
	unreadable := decode(r.body, &answer)
	if len(answer.Errors) > 0 && answer.Errors[0].Type == "NOT_FOUND" {
		err = fmt.Errorf("#%d of %s: %w", item.Number, item.Repository, forge.ErrNotFound)
	} else if err == nil {
		err = unreadable
	}
	return answer.Data, err
}

const pageInfo = "pageInfo { hasNextPage endCursor }"

type connection[Node any] struct {
	Nodes    []Node
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// take adds a page to a list, and moves the cursor past it. After the last page that cursor gives an empty one.
func (c connection[Node]) take(list *[]Node, cursor *string, more *bool) {
	*list, *more = append(*list, c.Nodes...), *more || c.PageInfo.HasNextPage
	if len(c.Nodes) > 0 {
		*cursor = c.PageInfo.EndCursor
	}
}

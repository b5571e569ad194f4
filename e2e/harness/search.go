package harness

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// Found returns the ids of the sessions on all the pages of a search.
func (c Client) Found(ctx context.Context, text string) (ids []string, err error) {
	for next := new(""); next != nil; {
		page, err := c.Search(ctx, url.Values{"q": {text}, "before": {*next}})
		if err != nil {
			return nil, err
		}
		for _, hit := range page.Results {
			ids = append(ids, hit.SessionID)
		}
		next = page.Next
	}
	return ids, nil
}

// FindPlanted fails unless every planted word finds exactly its sessions.
func (c Client) FindPlanted(ctx context.Context, truth Truth) error {
	if len(truth.Planted) == 0 {
		return errors.New("the corpus has no planted words")
	}
	for _, plant := range truth.Planted {
		got, err := c.Found(ctx, plant.Word)
		if err != nil {
			return err
		}
		slices.Sort(got)
		if want := slices.Sorted(slices.Values(plant.Sessions)); !slices.Equal(got, want) {
			return fmt.Errorf("%s finds %v, want %v", plant.Word, got, want)
		}
	}
	return nil
}

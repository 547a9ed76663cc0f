package source

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
)

func TestTheTimeLimitCountsOnlyTheWaitForTheSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := readCloser{read: func(data []byte) (int, error) {
			time.Sleep(25 * time.Second)
			return len(data), nil
		}}
		file, err := limited(&config.Stream{Name: "ads", Timeout: "1m"}, Reader("ads.csv", slow)).Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		reads := 0
		for ; err == nil; reads++ {
			time.Sleep(time.Hour) // a script at work
			_, err = file.Read(make([]byte, 1))
		}
		if reads != 4 || !errs.Has[*Error](err) || !strings.Contains(err.Error(), "took longer than 1m") {
			t.Errorf("read %d gave %v", reads, err)
		}
	})
}

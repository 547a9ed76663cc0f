package destination

import (
	"context"
	"io"
	"io/fs"
	"mime"
	"path"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/internal/engine"
)

// s3PartBytes is large so that most files take one request, of which nothing is left if it is cut off.
const s3PartBytes = 64 << 20

// bucket is S3, which shows an object only once it is whole and stored.
type bucket struct {
	address  remote.Address
	client   *minio.Client
	spillDir string
}

func openBucket(run *engine.Run, to *Target) (fileSystem, error) {
	client, err := to.server.S3()
	return &bucket{to.server, client, run.SpillDir}, err
}

func (b *bucket) put(ctx context.Context, key string, write func(io.Writer) error) error {
	return upload(ctx, b.spillDir, write, func(ctx context.Context, content *io.SectionReader) error {
		_, err := b.client.PutObject(ctx, b.address.Host, key, content, content.Size(),
			minio.PutObjectOptions{PartSize: s3PartBytes, ContentType: mime.TypeByExtension(path.Ext(key))})
		return explain(ctx, b.address.At(key), err)
	})
}

func (b *bucket) get(ctx context.Context, key string, w io.Writer) error {
	ctx, cancel := within(ctx, downloadLimit)
	defer cancel()
	object, err := b.client.GetObject(ctx, b.address.Host, key, minio.GetObjectOptions{})
	if err == nil {
		defer object.Close()
		_, err = io.Copy(w, object)
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return fs.ErrNotExist
	}
	return explain(ctx, b.address.At(key), err)
}

func (b *bucket) remove(ctx context.Context, key string) error {
	ctx, cancel := within(ctx, callLimit)
	defer cancel()
	return explain(ctx, b.address.At(key), b.client.RemoveObject(ctx, b.address.Host, key, minio.RemoveObjectOptions{}))
}

func (*bucket) close() {}

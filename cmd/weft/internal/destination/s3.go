package destination

import (
	"context"
	"io"
	"mime"
	"path"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/internal/engine"
)

// s3PartBytes is large so that most files take one request, of which nothing is left if it is cut off.
const s3PartBytes = 64 << 20

// bucket is S3, which shows an object only once it is whole and stored.
type bucket struct {
	to       *Target
	client   *minio.Client
	spillDir string
}

func openBucket(run *engine.Run, to *Target) (fileSystem, error) {
	client, err := to.server.S3()
	return &bucket{to, client, run.SpillDir}, err
}

func (b *bucket) put(ctx context.Context, key string, write func(io.Writer) error) error {
	return b.to.upload(ctx, key, b.spillDir, write, func(ctx context.Context, content *io.SectionReader) error {
		_, err := b.client.PutObject(ctx, b.to.server.Host, key, content, content.Size(),
			minio.PutObjectOptions{PartSize: s3PartBytes, ContentType: mime.TypeByExtension(path.Ext(key))})
		return err
	})
}

func (b *bucket) get(ctx context.Context, key string, w io.Writer) error {
	return b.to.call(ctx, key, downloadLimit, func(ctx context.Context) error {
		object, err := b.client.GetObject(ctx, b.to.server.Host, key, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer object.Close()
		if n, err := io.Copy(w, object); n > 0 || minio.ToErrorResponse(err).Code != minio.NoSuchKey {
			return err
		}
		return nil
	})
}

func (b *bucket) remove(ctx context.Context, key string) error {
	return b.to.call(ctx, key, callLimit, func(ctx context.Context) error {
		return b.client.RemoveObject(ctx, b.to.server.Host, key, minio.RemoveObjectOptions{})
	})
}

func (*bucket) close() {}

package source

import (
	"context"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/cmd/weft/internal/remote"
)

// listBucket lists the objects that match the stream's pattern. They need no time to settle, since each appears whole.
func listBucket(ctx context.Context, p Pull) (files []Delivery, err error) {
	pattern, err := p.address()
	if err != nil {
		return nil, err
	}
	client, err := pattern.S3()
	if err != nil {
		return nil, err
	}
	prefix := pattern.Path[:strings.IndexAny(pattern.Path+"*", wildcards)]
	options := minio.ListObjectsOptions{Prefix: prefix, Recursive: strings.Contains(pattern.Path[len(prefix):], "/")}
	for object := range client.ListObjectsIter(ctx, pattern.Host, options) {
		if object.Err != nil {
			return nil, pattern.Explain(object.Err)
		}
		if matches, _ := path.Match(pattern.Path, object.Key); matches && !strings.HasSuffix(object.Key, "/") {
			files = append(files, bucketFile(client, pattern.At(object.Key), object))
		}
	}
	return files, context.Cause(ctx) // a listing that is cancelled may just end
}

// wildcards are the characters that do not stand for themselves in a pattern.
const wildcards = `*?[\`

func bucketFile(client *minio.Client, at remote.Address, object minio.ObjectInfo) Delivery {
	about := remoteFile(at, object.Size, object.LastModified)
	about.ETag = object.ETag
	return Delivery{About: about, Open: func(ctx context.Context) (Content, error) {
		var options minio.GetObjectOptions
		_ = options.SetMatchETag(object.ETag) // it fails only if the server gives none
		body, _, _, err := minio.Core{Client: client}.GetObject(ctx, at.Host, at.Path, options)
		if minio.ToErrorResponse(err).Code == minio.PreconditionFailed {
			return Content{}, stillWritten(about)
		}
		if err != nil {
			return Content{}, at.Explain(err)
		}
		return Content{ReadCloser: readCloser{explained(body.Read, at.Explain), body.Close}}, nil
	}}
}

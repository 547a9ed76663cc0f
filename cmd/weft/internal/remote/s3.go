package remote

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// s3Tries is few, because `weft serve` tries a failed fetch or export again.
const s3Tries = 4

// S3 returns a client for the address's bucket, set up from the AWS_* variables. It does not connect yet.
func (a Address) S3() (*minio.Client, error) {
	written := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(written)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL is not the URL of a server; write one such as https://storage.example.com")
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" && secure {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	keys, err := a.s3Keys()
	if err != nil {
		return nil, err
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: secure, Transport: transport, MaxRetries: s3Tries,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
}

// s3Keys looks in the environment and then in the AWS files. It never asks a cloud's metadata service. Without keys,
// requests are anonymous.
func (a Address) s3Keys() (*credentials.Credentials, error) {
	keys := credentials.NewEnvAWS()
	found, err := keys.GetWithContext(nil)
	if err == nil && found.AccessKeyID == "" {
		keys = credentials.NewFileAWSCredentials("", "")
		found, err = keys.GetWithContext(nil)
	}
	for _, value := range []string{found.AccessKeyID, found.SecretAccessKey, found.SessionToken} {
		a.secrets.Add(value)
	}
	switch profile := os.Getenv("AWS_PROFILE"); {
	case err == nil:
		return keys, nil
	case profile == "" && errors.Is(err, fs.ErrNotExist):
		return credentials.NewStaticV4("", "", ""), nil
	default: // the cause may quote a line of the file
		return nil, fmt.Errorf("the AWS profile %q gives no keys; check it, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
			cmp.Or(profile, "default"))
	}
}

func s3Advice(err error) string {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	switch response.Code {
	case minio.AccessDenied, minio.InvalidAccessKeyID, minio.SignatureDoesNotMatch:
		return " Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
	}
	return ""
}

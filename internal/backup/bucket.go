package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"driftlands/internal/base/disk"
)

const (
	// A request may take requestTimeout, and as much longer as its body needs at minBytesPerSec.
	requestTimeout = 20 * time.Second
	minBytesPerSec = 10_000
	// listTimeout allows for many pages of 1,000 names.
	listTimeout = 2 * time.Minute
)

// A bucket is a Place in an S3-compatible store. It uses no conditional write, because some stores ignore those.
type bucket struct {
	name   string
	prefix string // "", or ends in a slash
	client func() (*minio.Client, error)
}

func newBucket(name, prefix string) bucket {
	if prefix != "" {
		prefix += "/"
	}
	return bucket{name, prefix, sync.OnceValues(newS3Client)}
}

var addressingStyles = map[string]minio.BucketLookupType{
	"":        minio.BucketLookupAuto,
	"auto":    minio.BucketLookupAuto,
	"path":    minio.BucketLookupPath,
	"virtual": minio.BucketLookupDNS,
}

// newS3Client takes its settings from the environment alone, and never asks a cloud's metadata service.
// Without a region, the client asks the store for the bucket's.
func newS3Client() (*minio.Client, error) {
	id := strings.TrimSpace(os.Getenv("AWS_ACCESS_KEY_ID"))
	secret := strings.TrimSpace(os.Getenv("AWS_SECRET_ACCESS_KEY"))
	if id == "" || secret == "" {
		return nil, errors.New("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set, " +
			"and AWS_ENDPOINT_URL too unless the store is Amazon's")
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(strings.TrimSuffix(strings.TrimSpace(address), "/"))
	if err != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" || endpoint.Path != "" || endpoint.User != nil {
		return nil, errors.New("AWS_ENDPOINT_URL must be like https://s3.example.org, without the bucket's name")
	}
	addressing, isKnown := addressingStyles[strings.ToLower(strings.TrimSpace(os.Getenv("AWS_S3_ADDRESSING_STYLE")))]
	if !isKnown {
		return nil, errors.New("AWS_S3_ADDRESSING_STYLE must be auto, path or virtual")
	}
	isSecure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(isSecure)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = requestTimeout
	return minio.New(endpoint.Host, &minio.Options{
		Creds:        credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")),
		Secure:       isSecure,
		Transport:    transport,
		Region:       strings.TrimSpace(cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))),
		BucketLookup: addressing,
		MaxRetries:   3,
	})
}

func (b bucket) String() string { return strings.TrimSuffix("s3://"+b.name+"/"+b.prefix, "/") }

func timeoutFor(bytes int64) time.Duration {
	return requestTimeout + time.Duration(bytes/minBytesPerSec)*time.Second
}

// call runs a request with a time-out, and explains its error.
func (b bucket) call(ctx context.Context, timeout time.Duration, request func(context.Context, *minio.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, err := b.client()
	if err == nil {
		err = request(ctx, client)
	}
	if err == nil {
		return nil
	}
	switch response := minio.ToErrorResponse(err); response.Code {
	case "":
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s: the store does not answer", b)
		}
		return fmt.Errorf("%s: %w", b, err)
	case minio.NoSuchKey:
		return fmt.Errorf("%s/%s: %w", b, strings.TrimPrefix(response.Key, b.prefix), fs.ErrNotExist)
	default:
		return fmt.Errorf("%s: the store answers %q (%q)%s", b, response.Code, response.Message, s3Advice[response.Code])
	}
}

const regionAdvice = "; the bucket is in another region. Unset AWS_REGION, and the server finds the right one"

var s3Advice = map[string]string{
	"NoSuchBucket":          "; create the bucket, or check its name and AWS_ENDPOINT_URL",
	"InvalidAccessKeyId":    "; check AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL",
	"SignatureDoesNotMatch": "; check AWS_SECRET_ACCESS_KEY and AWS_REGION",
	"AccessDenied": "; check that the bucket is not full, " +
		"and that the key may list, read, write and delete there, old versions too",
	"RequestTimeTooSkewed":         "; set this machine's clock",
	"AuthorizationHeaderMalformed": regionAdvice,
	"InvalidRegion":                regionAdvice,
	"PermanentRedirect":            regionAdvice,
}

func (b bucket) List(ctx context.Context, prefix string) (files []File, err error) {
	err = b.call(ctx, listTimeout, func(ctx context.Context, client *minio.Client) error {
		for object := range client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix}) {
			if object.Err != nil {
				return object.Err
			}
			files = append(files, File{strings.TrimPrefix(object.Key, b.prefix), object.Size})
		}
		return ctx.Err() // the iterator can end early without an error
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

func (b bucket) Size(ctx context.Context, name string) (bytes int64, err error) {
	err = b.call(ctx, requestTimeout, func(ctx context.Context, client *minio.Client) error {
		object, err := client.StatObject(ctx, b.name, b.prefix+name, minio.StatObjectOptions{})
		bytes = object.Size
		return err
	})
	return bytes, err
}

func (b bucket) Get(ctx context.Context, name string) ([]byte, error) {
	size, err := b.Size(ctx, name)
	if err != nil {
		return nil, err
	}
	if size > MaxArchiveBytes {
		return nil, disk.ErrTooLarge
	}
	data := make([]byte, size)
	err = b.call(ctx, timeoutFor(size), func(ctx context.Context, client *minio.Client) error {
		object, err := client.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer object.Close()
		_, err = io.ReadFull(object, data)
		return err
	})
	return data, err
}

// Put sends one request, because the parts of an interrupted multipart upload would stay behind, and be billed.
func (b bucket) Put(ctx context.Context, name string, contents *io.SectionReader) error {
	options := minio.PutObjectOptions{ContentType: "application/zip", DisableMultipart: true, SendContentMd5: true}
	return b.call(ctx, timeoutFor(contents.Size()), func(ctx context.Context, client *minio.Client) error {
		_, err := client.PutObject(ctx, b.name, b.prefix+name, contents, contents.Size(), options)
		return err
	})
}

// Remove names the file's version, because a bucket that keeps versions would otherwise only hide the file.
func (b bucket) Remove(ctx context.Context, name string) error {
	err := b.call(ctx, requestTimeout, func(ctx context.Context, client *minio.Client) error {
		object, err := client.StatObject(ctx, b.name, b.prefix+name, minio.StatObjectOptions{})
		if err != nil {
			return err
		}
		err = client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{VersionID: object.VersionID})
		if minio.ToErrorResponse(err).Code == minio.NotImplemented { // the store states a version, but keeps none
			err = client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

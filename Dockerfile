FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w ${VERSION:+-X main.version=$VERSION}" \
  -o /image/driftlandsd ./cmd/driftlandsd && mkdir -p /image/data /image/tmp

FROM scratch
COPY --from=build /image/driftlandsd /driftlandsd
# For the webhook, a bucket and a certificate authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /image/data /data
# Full archives are put together here.
COPY --from=build --chown=65532:65532 /image/tmp /tmp
USER 65532:65532
ENV DRIFTLANDS_DATA_DIR=/data
ENV PATH=/
VOLUME /data
EXPOSE 7780
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["/driftlandsd", "healthcheck"]
ENTRYPOINT ["/driftlandsd"]
CMD ["serve"]

# frozen_string_literal: true

require 'etc'
require_relative 'image'

module Lab
  # What a multi-platform build pushes: an image for this host, one for another platform, and an attestation.
  # Only `version` and the Image's `settings` change what this host runs. Every other argument changes only the digest.
  class Index
    MEDIA_TYPE = 'application/vnd.oci.image.index.v1+json'
    NATIVE, FOREIGN = Etc.uname[:machine] == 'aarch64' ? %w[arm64 amd64] : %w[amd64 arm64]

    attr_reader :native

    def initialize(name, version, foreign_version: version, build: 1, recompressed: false, **settings)
      compression = recompressed ? Zlib::NO_COMPRESSION : Zlib::BEST_SPEED
      @native = Image.new(name, version, NATIVE, compression, settings)
      @foreign = Image.new(name, foreign_version, FOREIGN, compression)
      @build = build
    end

    def digest
      manifest.digest
    end

    def manifest
      @manifest ||= begin
        images = [native, @foreign]
        entries = images.map { |image| image.manifest.descriptor.merge(platform: image.platform) } << attestation_entry
        document = { schemaVersion: 2, mediaType: MEDIA_TYPE, manifests: entries }
        Blob.json(MEDIA_TYPE, document, [*images.map(&:manifest), attestation])
      end
    end

    private

    def unknown_platform
      { os: 'unknown', architecture: 'unknown' }
    end

    def attestation
      statement = Blob.json('application/vnd.in-toto+json', { subject: native.manifest.digest, build: @build })
      config = unknown_platform.merge(rootfs: { type: 'layers', diff_ids: [statement.digest] })
      Image.manifest(Blob.json(Image::CONFIG, config), [statement])
    end

    def attestation_entry
      annotations = {
        'vnd.docker.reference.type' => 'attestation-manifest',
        'vnd.docker.reference.digest' => native.manifest.digest
      }
      attestation.descriptor.merge(platform: unknown_platform, annotations: annotations)
    end
  end
end

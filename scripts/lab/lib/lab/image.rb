# frozen_string_literal: true

require 'rubygems/package'
require 'stringio'
require 'zlib'
require_relative 'blob'

module Lab
  # A runnable image for one platform: busybox, and a file /version. Equal arguments give equal bytes.
  class Image
    MANIFEST = 'application/vnd.oci.image.manifest.v1+json'
    CONFIG = 'application/vnd.oci.image.config.v1+json'
    LAYER = 'application/vnd.oci.image.layer.v1.tar+gzip'
    VERSION_LABEL = 'org.opencontainers.image.version'
    BUSYBOX = '/run/lab/bin/busybox'

    attr_reader :platform

    def self.manifest(config, layers)
      document = { schemaVersion: 2, mediaType: MANIFEST, config: config.descriptor, layers: layers.map(&:descriptor) }
      Blob.json(MANIFEST, document, [config, *layers])
    end

    # `settings` are fields of the image's configuration, such as `Cmd`.
    def initialize(name, version, architecture, compression, settings = {})
      @settings = { Cmd: %w[/busybox sleep 3600], Labels: { VERSION_LABEL => version } }.merge(settings)
      @platform = { os: 'linux', architecture: architecture }
      @compression = compression
      @version = version
      @archives = files_by_layer(name).map { |files| tar(files) }
    end

    def manifest
      @manifest ||= Image.manifest(config, layers)
    end

    def layers
      @layers ||= @archives.map { |archive| Blob.new(LAYER, gzip(archive)) }
    end

    private

    # The name keeps the top layers of two repositories apart, so damage to one spares the other.
    def files_by_layer(name)
      [{ 'busybox' => File.binread(BUSYBOX) }, { 'name' => name, 'version' => @version }]
    end

    def config
      rootfs = { type: 'layers', diff_ids: @archives.map { |archive| "sha256:#{Digest::SHA256.hexdigest(archive)}" } }
      Blob.json(CONFIG, platform.merge(created: '2024-01-01T00:00:00Z', config: @settings, rootfs: rootfs))
    end

    def tar(files)
      entries = files.map do |name, content|
        header = Gem::Package::TarHeader.new(name: name, prefix: '', mode: 0o755, size: content.bytesize, mtime: 0)
        header.to_s.b + content.b + ("\0" * (-content.bytesize % 512))
      end
      entries.join + ("\0" * 1024)
    end

    def gzip(bytes)
      writer = Zlib::GzipWriter.new(StringIO.new(''.b), @compression)
      writer.mtime = 1
      writer.write(bytes)
      writer.finish.string
    end
  end
end

# frozen_string_literal: true

require_relative 'blob'
require_relative 'layer'

module Lab
  # A runnable image for one platform: busybox, and a file /version. Equal arguments give equal bytes.
  class Image
    MANIFEST = 'application/vnd.oci.image.manifest.v1+json'
    CONFIG = 'application/vnd.oci.image.config.v1+json'
    VERSION_LABEL = 'org.opencontainers.image.version'

    attr_reader :platform

    def self.manifest(config, layers)
      document = { schemaVersion: 2, mediaType: MANIFEST, config: config.descriptor, layers: layers.map(&:descriptor) }
      Blob.json(MANIFEST, document, [config, *layers])
    end

    # `settings` are fields of the image's configuration, such as `Cmd`.
    def initialize(name, version, architecture, compression, settings = {})
      @settings = { Cmd: %w[/busybox sleep 3600], Labels: { VERSION_LABEL => version } }.merge(settings)
      @platform = { os: 'linux', architecture: architecture }
      # The name keeps the top layers of two repositories apart, so damaging one does not affect the other.
      @layers = [*base(compression), Layer.new({ 'name' => name, 'version' => version }, compression)]
    end

    def manifest
      @manifest ||= Image.manifest(config, layers)
    end

    def layers
      @layers.map(&:blob)
    end

    private

    def base(compression)
      [Layer.busybox(compression)]
    end

    def config
      rootfs = { type: 'layers', diff_ids: @layers.map(&:diff_id) }
      Blob.json(CONFIG, platform.merge(created: '2024-01-01T00:00:00Z', config: @settings, rootfs: rootfs))
    end
  end
end

# frozen_string_literal: true

require_relative '../../../scripts/lab/lib/lab/base_images'

# Stand-ins for the public images that docs/tutorial.md names.
class TutorialImages < Lab::BaseImages
  REGISTRY = 'usr/bin/docker-registry'
  CONFIG = "{version: 0.1, storage: {filesystem: {rootdirectory: /tmp}}, http: {addr: ':5000'}}\n"

  def initialize(dir) # rubocop:disable Lint/MissingSuper -- it packs the shop's images
    @dir = dir
    pack('busybox', [])
    pack('registry', [REGISTRY]) { |root| File.write("#{root}/config.yml", CONFIG) }
  end

  def import_into(engine)
    engine.docker('import', "#{@dir}/busybox.tar.gz", 'busybox:1.37-musl')
    engine.docker('import', "--change=CMD exec /#{REGISTRY} serve /config.yml", "#{@dir}/registry.tar.gz", 'registry:2')
  end
end

# frozen_string_literal: true

require_relative '../../acceptance/support/acceptance'

# What scripts/package left in dist/.
module Dist
  VERSION = JSON.parse(File.read("#{Lab::CHECKOUT}/metadata.json")).fetch('version')
  DIR = "#{Lab::CHECKOUT}/dist"
  NAMES = {
    deb: "docker-digest_#{VERSION}-1_*.deb",
    rpm: "docker-digest-#{VERSION}-1.*.rpm",
    image: "docker-digest-#{VERSION}-image.tar",
    jar: "docker-digest-#{VERSION}.jar",
    module: "dockerdigest-docker_image_digest-#{VERSION}.tar.gz",
    sbom: "docker-digest-#{VERSION}.cdx.json"
  }.freeze

  def self.[](artefact)
    Dir["#{DIR}/#{NAMES.fetch(artefact)}"].first or raise "#{DIR} has no #{artefact}. Run scripts/package."
  end

  # A path among the deb's files, which are unpacked once.
  def self.unpacked(path = '')
    @unpacked ||= Dir.mktmpdir.tap { |dir| run('dpkg-deb', '--extract', self[:deb], dir) }
    File.join(@unpacked, path)
  end

  # The output of a command that must succeed.
  def self.run(*command, env: {})
    result = Lab::Command.run(env, *command)
    raise Lab::Error, "#{command.join(' ')} failed: #{result.output}" unless result.status.zero?

    result.output
  end
end

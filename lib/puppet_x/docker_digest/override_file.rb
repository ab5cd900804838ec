# frozen_string_literal: true

require 'digest'
require 'fileutils'
require 'json'

module PuppetX
  module DockerDigest
    # A Compose file in Puppet's `vardir` that is merged over a user's files.
    # See https://github.com/compose-spec/compose-spec/blob/main/13-merge.md
    class OverrideFile
      attr_reader :path

      def initialize(name)
        @path = File.join(Puppet[:vardir], 'docker_image_digest', "#{Digest::SHA256.hexdigest(name)[0, 16]}.json")
      end

      def exist?
        File.exist?(path)
      end

      def text
        exist? ? File.read(path) : ''
      end

      # An unchanged file is not rewritten, because `docker-digest` would treat that as an edit of the project.
      def write(document)
        json = JSON.generate(document)
        return if text == json

        FileUtils.mkdir_p(File.dirname(path))
        Puppet::FileSystem.replace_file(path, 0o644) { |file| file.write(json) }
      end
    end
  end
end

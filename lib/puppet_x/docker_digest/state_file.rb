# frozen_string_literal: true

require 'json'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # Reads a file in the state directory (docs/state.md). Only `docker-digest` writes there.
    module StateFile
      VERSIONS = [1, 2].freeze
      OTHERS_WRITE = 0o022

      class << self
        def exist?(name)
          File.exist?(path(name))
        rescue *Settings::UNREADABLE
          false
        end

        # Nil if the file is missing, damaged or of another version, or if another user could have written it.
        def read(name)
          return unless trusted?(File.lstat(path(name)))

          document = JSON.parse(Settings.text_of(path(name)))
          document if document.is_a?(Hash) && VERSIONS.include?(document['version'])
        rescue JSON::ParserError, *Settings::UNREADABLE
          nil
        end

        private

        def path(name)
          File.join(Settings.state_directory, name)
        end

        def trusted?(stat)
          stat.file? && stat.uid == Process.euid && stat.mode.nobits?(OTHERS_WRITE)
        end
      end
    end
  end
end

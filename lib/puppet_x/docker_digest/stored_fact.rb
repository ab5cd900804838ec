# frozen_string_literal: true

require 'json'
require 'yaml'
require_relative 'launcher'

module PuppetX
  module DockerDigest
    # The agent's last result on disk, which spares Facter a JVM.
    module StoredFact
      VERSION = 1
      # The lower bound allows for a clock that was set back a little.
      FRESH_SECONDS = (-60...3600).freeze
      MAX_BYTES = 8 * 1024 * 1024
      SETTINGS_FILE = '/etc/docker-digest/config.yaml'

      class << self
        # Nil where the file is missing, old or damaged, or the settings are: the agent then has the last word.
        def read
          document = JSON.parse(text_of(File.join(state_directory, 'fact.json')))
          document['fact'] if fresh?(document) && document['fact'].is_a?(Hash)
        rescue JSON::ParserError, Psych::Exception, SystemCallError, EncodingError, ArgumentError
          nil
        end

        def settings_file
          variable('DOCKER_DIGEST_CONFIG') || SETTINGS_FILE
        end

        private

        def fresh?(document)
          document.is_a?(Hash) && document['version'] == VERSION && document['swept_at'].is_a?(Numeric) &&
            FRESH_SECONDS.cover?(Time.now.to_i - document['swept_at'])
        end

        def state_directory
          variable('DOCKER_DIGEST_STATE_DIR') || configured_directory || default_directory
        end

        def configured_directory
          settings = YAML.safe_load(text_of(settings_file), aliases: true)
          settings.values_at('state-dir', 'state_dir').compact.first&.to_s if settings.is_a?(Hash)
        end

        def default_directory
          return '/var/lib/docker-digest' if Process.euid.zero?

          File.join(variable('XDG_STATE_HOME') || "#{Launcher.home}/.local/state", 'docker-digest')
        end

        def variable(name)
          ENV.fetch(name) unless ENV.fetch(name, '').empty?
        end

        # Regular files only: reading a pipe could wait for ever.
        def text_of(path)
          bytes = File.binread(path, MAX_BYTES) if File.file?(path)
          String.new(bytes.to_s, encoding: Encoding::UTF_8).scrub.delete_prefix("\uFEFF")
        end
      end
    end
  end
end

# frozen_string_literal: true

require 'json'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # The agent's last result on disk, which spares Facter a JVM.
    module StoredFact
      VERSION = 1
      # The lower bound allows for a clock that was set back a little.
      FRESH_SECONDS = (-60...3600).freeze

      class << self
        # Nil where the file is missing, old or damaged, or the settings are.
        def read
          document = JSON.parse(Settings.text_of(File.join(Settings.state_directory, 'fact.json')))
          document['fact'] if fresh?(document) && document['fact'].is_a?(Hash)
        rescue JSON::ParserError, *Settings::UNREADABLE
          nil
        end

        private

        def fresh?(document)
          document.is_a?(Hash) && document['version'] == VERSION && document['swept_at'].is_a?(Numeric) &&
            FRESH_SECONDS.cover?(Time.now.to_i - document['swept_at'])
        end
      end
    end
  end
end

# frozen_string_literal: true

require_relative 'state_file'

module PuppetX
  module DockerDigest
    # The fact as `docker-digest` last wrote it to disk, so that Facter need not start a JVM.
    module StoredFact
      # The lower bound allows for a clock that was set back a little.
      FRESH_SECONDS = (-60...3600).freeze

      class << self
        # Nil if the file is missing, old or damaged, or if the settings cannot be read.
        def read
          document = StateFile.read('fact.json')
          document['fact'] if document && fresh?(document) && document['fact'].is_a?(Hash)
        end

        # The stored images of any age, for use after a timeout. `trials` is left out: it says how long a canary node
        # has run each version healthily (docs/fleet.md), and an old value would be mistaken for current health.
        def last_known
          images = StateFile.read('fact.json')&.dig('fact', 'images') || {}
          images.transform_values { |image| image.reject { |field, _| field == 'trials' } }
        end

        private

        def fresh?(document)
          document['swept_at'].is_a?(Numeric) && FRESH_SECONDS.cover?(Time.now.to_i - document['swept_at'])
        end
      end
    end
  end
end

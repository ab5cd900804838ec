# frozen_string_literal: true

require_relative 'state_file'

module PuppetX
  module DockerDigest
    # The agent's last result on disk, which spares Facter a JVM.
    module StoredFact
      # The lower bound allows for a clock that was set back a little.
      FRESH_SECONDS = (-60...3600).freeze

      class << self
        # Nil where the file is missing, old or damaged, or the settings are.
        def read
          document = StateFile.read('fact.json')
          document['fact'] if document && fresh?(document) && document['fact'].is_a?(Hash)
        end

        # Of any age, for when the agent does not answer in time. A canary's trials would pass for present health.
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

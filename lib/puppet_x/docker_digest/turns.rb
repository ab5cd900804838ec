# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # Tells whether a resource of another type has had its turn, and so may have changed the engine. Puppet gives a
    # provider no view of the run, but the run's report is among the destinations of its log.
    class Turns
      # A whit marks the start or the end of a class.
      HARMLESS = %w[Docker_image_digest Whit].freeze

      def initialize
        report = Puppet::Util::Log.destinations.keys.grep(Puppet::Transaction::Report).last
        @statuses = report&.resource_statuses
        @seen = @statuses&.size
      end

      # Since this object was made. Where that cannot be known, the answer is no.
      def only_ours?
        return false unless @statuses

        news = @statuses.values.drop(@seen)
        @seen += news.size
        @statuses = nil unless news.all? { |status| HARMLESS.include?(status.resource_type) }
        !@statuses.nil?
      end
    end
  end
end

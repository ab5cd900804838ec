# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # Normalises image references, so that two spellings of one image compare equal. Validation is left to
    # `docker-digest`. See https://github.com/distribution/reference/blob/main/reference.go for the grammar.
    module Reference
      LABEL = /[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*/.freeze
      HOST = /\A(?:#{LABEL}(?:\.#{LABEL})*|\[[\h:]+\])(?::\d+)?\z/.freeze
      COMPONENT = /[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*/.freeze
      DIGEST = /sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}/.freeze
      REMAINDER = %r{\A(?<path>#{COMPONENT}(?:/#{COMPONENT})*)(?<tag>:\w[\w.-]{0,127})?(?<digest>@#{DIGEST})?\z}.freeze
      IMAGE_ID = /\A(?:sha256:)?[a-f0-9]{64}\z/.freeze
      HUB = 'docker.io'

      class << self
        # The fully qualified spelling, or the unchanged value if it is not a valid reference.
        def canonical(text)
          qualify(text) || text
        end

        # Whether this is a valid reference without a digest.
        def tag?(text)
          !qualify(text).nil? && !text.include?('@')
        end

        private

        def qualify(text)
          return unless text.is_a?(String) && text.ascii_only? && !IMAGE_ID.match?(text)

          host, remainder = split_host(text)
          parts = REMAINDER.match(remainder)
          join(host, *parts.captures) if parts && HOST.match?(host)
        end

        def split_host(text)
          first, rest = text.split('/', 2)
          return [HUB, text] unless rest && first.match?(/[.:A-Z]|\Alocalhost\z/)

          [first == 'index.docker.io' ? HUB : first, rest]
        end

        def join(host, path, tag, digest)
          path = "library/#{path}" if host == HUB && !path.include?('/')
          "#{host}/#{path}#{tag || (':latest' unless digest)}#{digest}"
        end
      end
    end
  end
end

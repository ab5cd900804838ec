# frozen_string_literal: true

require 'digest/sha2'
require 'json'

module Lab
  # Bytes that a registry stores under their digest, and the blobs that they refer to.
  class Blob
    attr_reader :media_type, :bytes, :children

    def self.json(media_type, document, children = [])
      new(media_type, JSON.generate(document), children)
    end

    def initialize(media_type, bytes, children = [])
      @media_type = media_type
      @bytes = bytes
      @children = children
    end

    def digest
      @digest ||= "sha256:#{Digest::SHA256.hexdigest(bytes)}"
    end

    def descriptor
      { mediaType: media_type, digest: digest, size: bytes.bytesize }
    end

    def manifest?
      !children.empty?
    end
  end
end

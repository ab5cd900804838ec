# frozen_string_literal: true

module Bench
  # An image of one small layer, so that hundreds are quick to make. A container can be created from it, but not run.
  class SmallImage < Lab::Image
    def self.manifest(name)
      new(name, '1', Lab::Index::NATIVE, Zlib::BEST_SPEED).manifest
    end

    private

    def base(_compression)
      []
    end
  end
end

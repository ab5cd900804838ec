# frozen_string_literal: true

require 'rubygems/package'
require 'stringio'
require 'zlib'
require_relative 'blob'

module Lab
  # Files as a layer of an image. Equal arguments give equal bytes.
  class Layer
    TYPE = 'application/vnd.oci.image.layer.v1.tar+gzip'
    BUSYBOX = '/run/lab/bin/busybox'
    # Most images have this command, and the agent's pause container keeps restarting without it.
    SLEEP = %(#!/busybox sh\nexec /busybox sleep "$@"\n)

    attr_reader :blob, :diff_id

    # It is in every image, and slow to compress, so it is made once.
    def self.busybox(compression)
      @busybox ||= {}
      @busybox[compression] ||= new({ 'busybox' => File.binread(BUSYBOX), 'bin/sleep' => SLEEP }, compression)
    end

    def initialize(files, compression)
      archive = tar(files)
      @diff_id = Blob.new('application/x-tar', archive).digest
      @blob = Blob.new(TYPE, gzip(archive, compression))
    end

    private

    def tar(files)
      entries = files.map do |name, content|
        header = Gem::Package::TarHeader.new(name: name, prefix: '', mode: 0o755, size: content.bytesize, mtime: 0)
        header.to_s.b + content.b + ("\0" * (-content.bytesize % 512))
      end
      entries.join + ("\0" * 1024)
    end

    def gzip(bytes, compression)
      writer = Zlib::GzipWriter.new(StringIO.new(''.b), compression)
      writer.mtime = 1
      writer.write(bytes)
      writer.finish.string
    end
  end
end

# frozen_string_literal: true

require_relative 'host'

module Lab
  # A host with an engine of its own that gets its catalog from the lab's Puppet Server.
  class Node < Host
    attr_reader :certname, :engine

    def initialize(certname, engine, dir)
      @certname = certname
      @engine = engine
      super(7, engine.url, dir)
    end

    def ssldir
      path('puppet/ssldir')
    end

    def agent
      FileUtils.rm_f(path('report.yaml'))
      PuppetRun.new(puppet('agent', '--test', '--server', 'localhost', '--certname', certname), path('report.yaml'))
    end
  end
end

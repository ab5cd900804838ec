# frozen_string_literal: true

require 'socket'
require 'spec_helper'

RSpec.describe PuppetX::DockerDigest::Resident, if: RUBY_ENGINE == 'ruby' do
  include_context 'with a host'

  let(:shared) { PuppetX::DockerDigest::Agent.shared }
  let(:server) { UNIXServer.new(ENV.fetch('DOCKER_DIGEST_SOCKET')) }
  let(:heard) { [] }
  let(:greeting) { { protocol: 1, version: '0.10.0' } }

  after { server.close }

  # Each argument is one connection's replies. It is closed after the last.
  def serve(*connections)
    listener = server
    Thread.new do
      connections.each do |replies|
        client = listener.accept
        answer(client, replies)
        client.close
      end
    end
  end

  def answer(client, replies)
    replies.each do |reply|
      break unless (line = client.gets)

      heard << JSON.parse(line)
      client.puts(JSON.generate(reply))
    end
  end

  it 'answers with no child process, and hears which engine is meant' do
    ENV['DOCKER_HOST'] = 'unix:///elsewhere'
    serve([greeting, { instances: ['resident'] }])

    expect(shared.request('instances')).to eq('instances' => ['resident'])
    expect(heard.first['environment']).to include('DOCKER_HOST' => 'unix:///elsewhere', 'DOCKER_CONTEXT' => '')
    expect(agent.starts).to eq(0)
  end

  it 'is asked again where it was restarted between two requests' do
    serve([greeting, { instances: [1] }], [greeting, { instances: [2] }])

    expect(Array.new(2) { shared.request('instances')['instances'] }).to eq([[1], [2]])
  end

  {
    'is older than the module' => [{ protocol: 1, version: '0.1.0' }, { instances: ['resident'] }],
    'speaks another protocol' => [{ protocol: 2, version: '9.0.0' }],
    'refuses the greeting' => [{ error: { kind: 'config', message: 'another DOCKER_HOST' } }],
    'hangs up' => []
  }.each do |fault, replies|
    it "gives way to a child process where it #{fault}" do
      serve(replies)

      expect(shared.request('instances')).to eq('instances' => [])
      expect(agent.starts).to eq(1)
    end
  end

  it 'gives way where it never answers' do
    server

    expect(shared.request('instances')).to eq('instances' => [])
  end

  it 'gives way where only its socket is left' do
    server.close

    expect(shared.request('instances')).to eq('instances' => [])
  end

  it 'must be as new as the module' do
    metadata = JSON.parse(File.read(File.expand_path('../../metadata.json', __dir__)))

    expect(PuppetX::DockerDigest::Client::OLDEST).to eq(metadata['version'])
  end
end

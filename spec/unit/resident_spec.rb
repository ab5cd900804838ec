# frozen_string_literal: true

require 'socket'
require 'spec_helper'

RSpec.describe PuppetX::DockerDigest::Resident, if: RUBY_ENGINE == 'ruby' do
  include_context 'with a host'

  let(:shared) { PuppetX::DockerDigest::Agent.shared }
  let(:server) { UNIXServer.new(ENV.fetch('DOCKER_DIGEST_SOCKET')) }
  let(:received) { [] }
  let(:hello) { { protocol: 2, version: '0.2.0' } }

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

      received << JSON.parse(line)
      client.puts(JSON.generate(reply))
    end
  end

  it "answers with no child process, and receives the client's Docker variables" do
    ENV['DOCKER_HOST'] = 'unix:///elsewhere'
    serve([hello, { instances: ['resident'] }])

    expect(shared.request('instances')).to eq('instances' => ['resident'])
    expect(received.first['environment']).to include('DOCKER_HOST' => 'unix:///elsewhere', 'DOCKER_CONTEXT' => '')
    expect(agent.starts).to eq(0)
  end

  it 'is asked again if it was restarted between two requests' do
    serve([hello, { instances: [1] }], [hello, { instances: [2] }])

    expect(Array.new(2) { shared.request('instances')['instances'] }).to eq([[1], [2]])
  end

  refusal = { error: { kind: 'config', message: 'another DOCKER_HOST or protocol' } }
  {
    'is older than the module' => [refusal, { protocol: 1, version: '0.1.0' }, { instances: ['resident'] }],
    'answers with another protocol' => [{ protocol: 9, version: '9.0.0' }],
    'rejects hello' => [refusal, refusal],
    'closes the connection' => []
  }.each do |problem, replies|
    it "is replaced by a child process if it #{problem}" do
      serve(replies)

      expect(shared.request('instances')).to eq('instances' => [])
      expect(agent.starts).to eq(1)
    end
  end

  it 'is replaced if it never answers' do
    server

    expect(shared.request('instances')).to eq('instances' => [])
  end

  it 'is replaced if only its socket is left' do
    server.close

    expect(shared.request('instances')).to eq('instances' => [])
  end
end

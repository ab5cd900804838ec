# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'docker_image_digest::newest in puppet apply', pairs: [Acceptance::OLDEST] do
  before(:context) do
    %w[1.9 1.10 1.11 2.0].each { |tag| registry.push("app:#{tag}", tag) }
    @name = registry['app']
    minor = "notice(\"minor ${docker_image_digest::newest('#{@name}:1.9', 'minor')}\")"
    @first = host.puppet('apply', '--execute', <<~PUPPET)
      #{minor}
      notice("narrowed ${docker_image_digest::newest('#{@name}:1.9', 'major', { exclude_tags => '2.*|1.11' })}")
      docker_image_digest::newest('#{@name}:latest', 'minor') |$why| { 'fallback' }
    PUPPET
    registry.stop
    @outage = host.puppet('apply', '--execute', <<~PUPPET)
      #{minor}
      notice(docker_image_digest::newest('#{@name}:2.0', 'patch') |$why| { 'used the block' })
      docker_image_digest::newest('#{@name}:2.0', 'major')
    PUPPET
  end

  it 'returns the name with the newest tag that the level and the patterns allow' do
    expect(@first.output).to include("minor #{@name}:1.11", "narrowed #{@name}:1.10")
  end

  it 'fails for a tag without a version, also with a block' do
    expect(@first).to have_attributes(status: 1, output: include('no released version'))
  end

  it 'keeps its last answer in an outage' do
    expect(@outage.output).to include("minor #{@name}:1.11", 'using the last known tag')
  end

  it "returns the block's value if no tag is known, and fails without a block" do
    expect(@outage).to have_attributes(status: 1, output: include('used the block').and(match(/Error: .*no newest/)))
  end
end

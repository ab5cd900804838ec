# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The attributes of docker_image_digest', pairs: [Acceptance::NEWEST] do
  before(:context) do
    @current = push_and_pull('current', '1')
    %w[present-old unwanted in-use pinned].each { |name| push_and_pull(name, '1') }
    run_container('user', registry['in-use'])
    %w[present-new tagged foreign].each { |name| registry.push(name, '1') }
    registry.push('present-old', '2')
    pin = registry.push('pinned', '2')
    registry.push('pinned', '3')

    manifest = <<~PUPPET
      #{declare('current')}
      #{declare('present-old', 'ensure => present')}
      #{declare('present-new', 'ensure => present')}
      #{declare('unwanted', 'ensure => absent')}
      #{declare('pinned', "ensure => '#{pin.digest}'")}
      #{declare('tagged', "local_tags => ['app:current', 'app:live']")}
      #{declare('foreign', "platform => 'linux/#{Lab::Index::FOREIGN}'")}
    PUPPET
    @first = host.apply(manifest + declare('in-use', 'ensure => absent'))

    registry.push('tagged', '2')
    registry.push('foreign', '1', foreign_version: '2')
    @second = host.apply(manifest)
    @third = host.apply(manifest)
  end

  def outcomes(name)
    [@first, @second].map { |run| run.outcome(image(name)) }
  end

  it 'sees no change in an image that is current when Puppet first names it' do
    expect(outcomes('current')).to eq(%i[unchanged unchanged])
  end

  it 'pulls only a missing image for `present`' do
    expect(outcomes('present-new')).to eq(%i[changed unchanged])
    expect(outcomes('present-old')).to eq(%i[unchanged unchanged])
    expect(%w[present-new present-old].map { |name| engine.version_of(registry[name]) }).to all(eq('1'))
  end

  it 'removes an image for `absent`' do
    expect(outcomes('unwanted')).to eq(%i[changed unchanged])
    expect(engine.version_of(registry['unwanted'])).to be_nil
  end

  it 'refuses `absent` while a container uses the image, and names the container' do
    expect(@first.logged('err', registry['in-use'])).to match(/\buser\b/)
    expect(engine.version_of(registry['in-use'])).to eq('1')
  end

  it 'holds the tag on a digest, whatever the registry has' do
    expect(outcomes('pinned')).to eq(%i[changed unchanged])
    expect(engine.version_of(registry['pinned'])).to eq('2')
  end

  it 'moves `local_tags` with the image' do
    expect(outcomes('tagged')).to eq(%i[changed changed])
    expect(%w[app:current app:live].map { |tag| engine.version_of(tag) }).to all(eq('2'))
  end

  it 'follows the content of `platform`' do
    expect(outcomes('foreign')).to eq(%i[changed changed])
    expect(engine.version_of(registry['foreign'])).to eq('2')
    expect(engine.docker('inspect', '--format', '{{.Architecture}}', registry['foreign'])).to eq(Lab::Index::FOREIGN)
  end

  it 'settles' do
    expect(@third).to have_attributes(status: 0)
  end

  it "lists the host's images in `puppet resource`, without asking the registry" do
    listing = nil
    requests = registry.requests_during { listing = host.puppet('resource', 'docker_image_digest') }

    expect(listing.stdout).to match(/'#{registry['current:latest']}':\s+ensure\s+=> '#{@current.digest}'/)
    expect(listing.stdout).not_to include('unwanted')
    expect(requests).to be_empty
  end
end

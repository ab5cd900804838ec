# frozen_string_literal: true

RSpec.configure do |config|
  config.mock_with :nothing
  config.fail_if_no_examples = true
  config.disable_monkey_patching!
end

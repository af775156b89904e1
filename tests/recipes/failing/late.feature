Feature: One that does not hold, to show that it fails

  Scenario: The door is still open after 31 seconds
    When it gets Open
    And 31 seconds pass
    Then it is Ajar

Feature: A door that shuts by itself

  Scenario: A locked door stays shut
    Given the door is Locked
    When it gets Open
    Then that is refused
    And it is Locked

  Scenario Outline: An open door shuts after 30 seconds
    Given it has been opened 4 times
    When it gets Open
    And <seconds> seconds pass
    Then it is <state>
    And its opened is 5

    Examples:
      | seconds | state |
      | 29      | Ajar  |
      | 30      | Shut  |

# For letters and access copies. The desk's page Company edits it.
version: 1
name: Larkmoor Pharmacy Ltd
contact: privacy@example.com
purposes: To answer customers' questions, and to train the assistant that does so.
recipients: Our hosting provider, which processes the data for us.
retention: Two years from the end of a chat.
source: Your chats with our assistant, and our order system.
automated_decisions: We make none that has a legal or similarly significant effect.

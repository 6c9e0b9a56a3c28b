classdef MedianRelationalGLVQ
  % Median relational GLVQ, computed by the Python package mrglvq.
  %
  %   model = de.citec.ml.mrglvq.MedianRelationalGLVQ.train(D, Y);
  %   Y2 = de.citec.ml.mrglvq.MedianRelationalGLVQ.classify(D2, model)
  %
  % Labels are numbers or a cell array of text. Indices, also those in error
  % messages, count from 0 as in the Java library.

  methods (Static)
    function model = train(D, Y, K_or_W_init, seed)
      % A scalar third argument is K, a vector is W_init. A seed fixes the model.
      if nargin < 3, K_or_W_init = []; end
      if nargin < 4, seed = []; end
      model = MedianRelationalGLVQModel(mrglvq_call('train', D, Y, K_or_W_init, seed));
    end

    function Y = classify(D2, model)
      % The label of each row's nearest prototype.
      Y = mrglvq_call('classify', D2, model);
    end

    function C = confidence(D2, model)
      % Label and confidence, n x 2. With text labels, it is a cell array.
      result = mrglvq_call('confidence', D2, model);
      if iscell(result.labels)
        C = [result.labels, num2cell(result.confidence)];
      else
        C = [double(result.labels), result.confidence];
      end
    end

    function security = labelSecurity(D2, model, fuzziness)
      % Membership of the predicted class. fuzziness is 2, another number or 'auto'.
      if nargin < 3, fuzziness = []; end
      security = mrglvq_call('labelSecurity', D2, model, fuzziness);
    end

    function members = getClassMemberships(Y)
      % A cell with the 0-based indices of each class, in the order of the sorted labels.
      members = mrglvq_call('getClassMemberships', Y);
    end

    function saveModel(model, file)
      % Write the model file that Python and the command line read.
      mrglvq_call('save', model, file);
    end

    function model = loadModel(file)
      % Read a model file from MATLAB, Python or the command line.
      model = MedianRelationalGLVQModel(mrglvq_call('load', file));
    end
  end
end
